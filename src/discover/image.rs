//! Tells a bundle's image from a catalog's, by its labels.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{Found, Place, Unit};
use crate::olm::ANNOTATION_PREFIX;
use crate::registry::{Archive, Archived, Location, Manifest, Store};

const CONFIGS_LABEL: &str = "operators.operatorframework.io.index.configs.v1";
const DATABASE_LABEL: &str = "operators.operatorframework.io.index.database.v1";

pub const SQLITE: &str = "it is an old SQLite catalog, which olmscan does not read; \
                          convert it with `opm migrate CATALOG FOLDER`, and check that folder";

pub struct FoundImage {
    pub location: Location,
    pub head: Head,
}

/// All of an image but its layers.
pub struct Head {
    pub manifest: Manifest,
    /// `None` if they were not read.
    pub labels: Option<BTreeMap<String, String>>,
}

impl Head {
    pub fn read(store: &dyn Store) -> Result<Self> {
        let mut head = Self::without_labels(store)?;
        head.labels = Some(head.manifest.config(store)?.labels());
        Ok(head)
    }

    /// Saves one request in three.
    pub fn without_labels(store: &dyn Store) -> Result<Self> {
        let manifest = Manifest::parse(&store.manifest(None)?)?.resolve(store)?;
        Ok(Self {
            manifest,
            labels: None,
        })
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.as_ref()?.get(key).map(String::as_str)
    }

    /// The folder that holds a file-based catalog.
    pub fn catalog_folder(&self) -> Option<&str> {
        self.label(CONFIGS_LABEL)
    }

    fn is_catalog(&self) -> bool {
        self.catalog_folder().is_some() || self.label(DATABASE_LABEL).is_some()
    }

    fn is_labelled_as_bundle(&self) -> bool {
        self.labels
            .iter()
            .flatten()
            .any(|(key, _)| key.starts_with(ANNOTATION_PREFIX))
    }
}

pub fn unit(source: String, place: Place, location: Location, head: Head) -> Unit {
    let image = FoundImage { location, head };
    if image.head.is_catalog() {
        log::info!("{source}: a catalog, since its labels say so");
        return Unit::new(source, place, Found::CatalogImage(image));
    }
    log::info!("{source}: a bundle, since it is an image with no catalog's labels");
    Unit::new(source, place, Found::BundleImage(image))
}

/// The catalogs come first, since they may list the bundles that follow.
pub fn in_archive(path: &Path) -> Result<Vec<Unit>> {
    let archive = Arc::new(Archive::open(path)?);
    let is_alone = archive.images.len() == 1;
    let mut units = Vec::new();
    for (at, listed) in archive.images.iter().enumerate() {
        let source = match listed.names.first() {
            _ if is_alone => path.display().to_string(),
            Some(name) => format!("{}:{name}", path.display()),
            None => format!("{}:{}", path.display(), at + 1),
        };
        let place = Place::of_path(path);
        let image = Archived(archive.clone(), at);
        units.push(match Head::read(&image) {
            Ok(head) if is_alone || head.is_catalog() || head.is_labelled_as_bundle() => {
                unit(source, place, Location::Archive(image), head)
            }
            // Of several images, the rest are what the bundles run.
            Ok(_) => Unit::new(
                source,
                place,
                Found::Unsupported("the image is labelled neither as a bundle nor as a catalog"),
            ),
            Err(error) => Unit::new(source, place, Found::Unreadable(format!("{error:#}"))),
        });
    }
    units.sort_by_key(|unit| !matches!(unit.found, Found::CatalogImage(_)));
    Ok(units)
}
