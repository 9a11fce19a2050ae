//! A bundle on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::olm::{BundleFiles, Form, PackageFolder, folder_version};
use crate::operator::Input;
use crate::system::disk::{self, Listing, real_name};
use crate::yaml::{File, FilePool};

#[derive(Clone)]
pub struct BundleFolder {
    /// The bundle's folder, or the file of a lone CSV.
    pub path: PathBuf,
    pub form: Form,
    /// Links may not lead out of this.
    pub root: Arc<Path>,
    /// In the oldest layout all of a package's CSVs share a folder. These are the ones that are not this bundle's.
    pub other_csvs: Vec<PathBuf>,
    /// The CSV, when that is what the user named.
    pub named_csv: Option<PathBuf>,
    pub edited: Vec<String>,
}

impl BundleFolder {
    pub fn new(path: &Path, form: Form, root: &Arc<Path>) -> Self {
        Self {
            path: path.into(),
            form,
            root: root.clone(),
            other_csvs: Vec::new(),
            named_csv: None,
            edited: Vec::new(),
        }
    }

    pub fn source(&self) -> String {
        self.named_csv
            .as_ref()
            .unwrap_or(&self.path)
            .display()
            .to_string()
    }

    /// The folder named for the version: the bundle's own, or the one above when it lies in `1.0.0/bundle/`.
    pub fn version_folder(&self) -> PathBuf {
        let is_version = |path: &Path| folder_version(&real_name(path)).is_some();
        let above = disk::above(&self.path);
        if !is_version(&self.path) && is_version(&above) {
            above
        } else {
            self.path.clone()
        }
    }

    pub fn package_folder(&self) -> PathBuf {
        if self.other_csvs.is_empty() {
            disk::above(&self.version_folder())
        } else {
            self.path.clone()
        }
    }

    pub fn load(&self, pool: &FilePool) -> Result<Input> {
        let mut files = BundleFiles::new(self.form);
        files.edited = self.edited.clone();
        let manifests = if self.form == Form::LoneCsv {
            vec![pool.read(&self.path, &self.root)]
        } else {
            files.folder_name = Some(real_name(&self.version_folder()));
            files.package_folder = Some(real_name(&self.package_folder()));
            files.release_config = pool.read_optional(&self.path, "release-config");
            let listing = self.listing(&if self.form == Form::Flat {
                self.path.clone()
            } else {
                self.path.join("manifests")
            })?;
            files.strays = listing
                .folders
                .iter()
                .chain(&listing.hidden)
                .map(|path| disk::name_of(path).to_owned())
                .collect();
            let metadata = self.path.join("metadata");
            if metadata.is_dir() {
                files.metadata = self.files(&self.listing(&metadata)?, pool);
            }
            self.files(&listing, pool)
        };
        Ok(Input {
            is_editable: true,
            ..Input::bundle(self.source(), manifests, files)
        })
    }

    fn listing(&self, folder: &Path) -> Result<Listing> {
        disk::check_link(folder, &self.root)
            .and_then(|()| Listing::of(folder))
            .with_context(|| folder.display().to_string())
    }

    fn files(&self, listing: &Listing, pool: &FilePool) -> Vec<File> {
        let own = listing
            .files
            .iter()
            .filter(|path| !self.other_csvs.contains(path));
        own.map(|path| pool.read(path, &self.root)).collect()
    }
}

/// Reads what a repository says of the package in `path`.
pub fn package(path: &Path, pool: &FilePool) -> PackageFolder {
    let operators = disk::above(path);
    let config = (real_name(&operators) == "operators")
        .then(|| pool.read_optional(&disk::above(&operators), "config"));
    let ci = pool.read_optional(path, "ci");
    PackageFolder {
        source: path.display().to_string(),
        name: real_name(path),
        ci,
        config: config.flatten(),
        removed: Vec::new(),
    }
}
