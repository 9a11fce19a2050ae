//! What a bundle has beside its manifests.

use std::collections::BTreeMap;

use super::BundleAnnotation;
use crate::yaml::{File, Kind, Node};

/// How much of a bundle is at hand, and how it is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `manifests/` and `metadata/`, in a folder or an image.
    Bundle,
    /// The CSV directly in the version folder.
    Flat,
    /// A CSV without the files that ship beside it.
    LoneCsv,
    /// The objects that a catalog's entry embeds.
    Embedded,
    /// The part of the CSV that a catalog's entry keeps.
    Listing,
    /// A CSV among other objects, as on standard input.
    Loose,
}

pub struct BundleFiles {
    pub form: Form,
    /// The name of the version folder, which catalogs require to be the version.
    pub folder_name: Option<String>,
    /// The name of the folder that holds the package's versions.
    pub package_folder: Option<String>,
    pub metadata: Vec<File>,
    pub release_config: Option<File>,
    /// The files that have changed since the base commit, if the bundle was there already.
    pub edited: Vec<String>,
    pub catalog_entry: Option<CatalogEntry>,
    /// The names of the folders and dot files in `manifests/`.
    pub strays: Vec<String>,
    /// The labels of the image that it was pulled from, if they were read.
    pub labels: Option<BTreeMap<String, String>>,
}

/// The `olm.bundle` that a bundle was read from.
pub struct CatalogEntry {
    pub file: File,
    /// Its place among the file's documents.
    pub document: usize,
}

impl BundleFiles {
    pub fn new(form: Form) -> Self {
        Self {
            form,
            folder_name: None,
            package_folder: None,
            metadata: Vec::new(),
            release_config: None,
            edited: Vec::new(),
            catalog_entry: None,
            strays: Vec::new(),
            labels: None,
        }
    }

    /// The value of `key` in whichever metadata file has one. OLM's tools go by content, not by
    /// file name.
    pub fn metadata_values<'a>(&'a self, key: &'static str) -> impl Iterator<Item = Node<'a>> {
        let roots = self.metadata.iter().flat_map(File::documents);
        roots.filter_map(move |root| root.get(key).existing())
    }

    /// The map in `metadata/annotations.yaml`.
    pub fn annotations(&self) -> Option<Node<'_>> {
        self.metadata_values("annotations")
            .find(|node| node.kind() == Kind::Map)
    }

    pub fn catalog_entry(&self) -> Option<Node<'_>> {
        let entry = self.catalog_entry.as_ref()?;
        entry.file.documents().nth(entry.document)
    }

    /// The package that the annotations or the catalog's entry put the bundle in.
    pub fn declared_package(&self) -> Option<&str> {
        let annotated = self
            .annotations()
            .and_then(|map| map.entry(&BundleAnnotation::Package.key()).non_empty());
        annotated.or_else(|| self.catalog_entry()?.get("package").non_empty())
    }
}

/// What the keys of a bundle's annotations, and of its image's labels, start with.
pub const ANNOTATION_PREFIX: &str = "operators.operatorframework.io.bundle.";

pub fn bundle_annotation_key(short_name: &str) -> String {
    format!("{ANNOTATION_PREFIX}{short_name}")
}
