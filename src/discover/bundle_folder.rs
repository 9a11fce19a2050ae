//! Where a bundle on disk has its files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layout;
use crate::olm::Form;
use crate::system::disk;

#[derive(Clone)]
pub struct BundleFolder {
    /// The bundle's folder, or the file of a lone CSV.
    pub path: PathBuf,
    pub form: Form,
    /// Links may not lead out of this.
    pub root: Arc<Path>,
    /// In the oldest layout all of a package's CSVs share a folder. These are the other bundles'.
    pub other_csvs: Vec<PathBuf>,
    /// The CSV, when that is what tells the bundle from others, or what the user named.
    pub named_csv: Option<PathBuf>,
}

impl BundleFolder {
    pub(super) fn new(path: &Path, form: Form, root: &Arc<Path>) -> Self {
        Self {
            path: path.into(),
            form,
            root: root.clone(),
            other_csvs: Vec::new(),
            named_csv: None,
        }
    }

    pub fn source(&self) -> String {
        self.named_csv
            .as_ref()
            .unwrap_or(&self.path)
            .display()
            .to_string()
    }

    /// What no other bundle has: its folder, or in a shared folder, its CSV.
    pub(super) fn own_path(&self) -> &Path {
        match &self.named_csv {
            Some(csv) if !self.other_csvs.is_empty() => csv,
            _ => &self.path,
        }
    }

    /// The folder named for the version: the bundle's own, or the one above for `1.0.0/bundle/`.
    pub fn version_folder(&self) -> PathBuf {
        let above = disk::above(&self.path);
        if !layout::is_named_for_version(&self.path) && layout::is_named_for_version(&above) {
            above
        } else {
            self.path.clone()
        }
    }

    /// Where the package's other versions would be.
    pub fn package_folder(&self) -> PathBuf {
        if self.other_csvs.is_empty() {
            disk::above(&self.version_folder())
        } else {
            self.path.clone()
        }
    }
}
