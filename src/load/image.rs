//! Bundles and catalogs in container images.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::olm::{ANNOTATION_PREFIX, BundleFiles, Form};
use crate::operator::Input;
use crate::registry::{Layers, Manifest, Store, normalize};
use crate::yaml::{File, FilePool};

const CONFIGS_LABEL: &str = "operators.operatorframework.io.index.configs.v1";

const DATABASE_LABEL: &str = "operators.operatorframework.io.index.database.v1";

/// All of an image but its layers.
pub struct Head {
    manifest: Manifest,
    labels: BTreeMap<String, String>,
    is_labelled: bool,
}

impl Head {
    pub fn read(store: &dyn Store) -> Result<Self> {
        let head = Self::unlabelled(store)?;
        Ok(Self {
            labels: head.manifest.config(store)?.labels(),
            is_labelled: true,
            ..head
        })
    }

    /// Saves one request in three.
    pub fn unlabelled(store: &dyn Store) -> Result<Self> {
        Ok(Self {
            manifest: Manifest::parse(&store.manifest(None)?)?.resolve(store)?,
            labels: BTreeMap::new(),
            is_labelled: false,
        })
    }

    pub fn is_catalog(&self) -> bool {
        self.labels.contains_key(CONFIGS_LABEL) || self.labels.contains_key(DATABASE_LABEL)
    }

    pub fn is_labelled_as_bundle(&self) -> bool {
        self.labels
            .keys()
            .any(|key| key.starts_with(ANNOTATION_PREFIX))
    }

    /// The catalog's folder within the image, and the files below it.
    pub fn catalog(&self, store: &dyn Store) -> Result<(String, Layers)> {
        let Some(folder) = self
            .labels
            .get(CONFIGS_LABEL)
            .and_then(|path| normalize(path))
        else {
            anyhow::bail!(crate::load::catalog::SQLITE);
        };
        let mut layers = Layers::compressed(folder.clone(), crate::limits::CATALOG_FILE_BYTES);
        self.manifest.unpack(store, &mut layers)?;
        Ok((folder, layers))
    }

    pub fn bundle(&self, store: &dyn Store, source: &str, pool: &FilePool) -> Result<Input> {
        let folder = |name: &str| {
            let labelled = self.labels.get(&format!("{}{name}.v1", ANNOTATION_PREFIX));
            [
                Some(name.to_owned()),
                labelled.and_then(|path| normalize(path)),
            ]
        };
        let (manifests, metadata) = (folder("manifests"), folder("metadata"));
        let mut layers = Layers::new(
            manifests
                .iter()
                .chain(&metadata)
                .flatten()
                .cloned()
                .collect(),
        );
        self.manifest.unpack(store, &mut layers)?;
        // The files directly in the first folder that has any, and the names of the rest.
        let files = |folders: &[Option<String>]| -> (Vec<File>, Vec<String>) {
            let Some(folder) = folders
                .iter()
                .flatten()
                .find(|folder| layers.paths_under(folder).next().is_some())
            else {
                return Default::default();
            };
            let (own, strays): (Vec<_>, Vec<_>) = layers
                .paths_under(folder)
                .partition(|(_, name)| !name.contains('/') && !name.starts_with('.'));
            let files = own.into_iter().map(|(path, _)| match layers.content(path) {
                Ok(bytes) => pool.file(format!("{source}/{path}"), &bytes),
                Err(cause) => File::unreadable(format!("{source}/{path}"), cause),
            });
            let mut strays: Vec<_> = strays
                .into_iter()
                .filter_map(|(_, name)| name.split('/').next())
                .map(String::from)
                .collect();
            strays.dedup();
            (files.collect(), strays)
        };
        let ((manifests, strays), (metadata, _)) = (files(&manifests), files(&metadata));
        if manifests.is_empty() && !self.is_labelled {
            return Self::read(store)?.bundle(store, source, pool);
        }
        ensure!(
            !manifests.is_empty(),
            "the image is not an operator bundle: it has no files in /manifests"
        );
        let files = BundleFiles {
            strays,
            metadata,
            labels: self.is_labelled.then(|| self.labels.clone()),
            ..BundleFiles::new(Form::Bundle)
        };
        Ok(Input::bundle(source.to_owned(), manifests, files))
    }
}
