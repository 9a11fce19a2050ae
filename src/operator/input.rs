//! The files of one unit, as a loader hands them over.

use crate::olm::{BundleFiles, Form};
use crate::yaml::{File, is_manifest_name};

pub struct Input {
    /// The folder as the user would type it, or the image reference.
    pub source: String,
    pub manifests: Vec<File>,
    pub packaging: PackagingFiles,
    /// Its files are on disk as they were read, so `--fix` can edit them.
    pub is_editable: bool,
    /// Stands for the unit itself in a finding that no file is to blame for.
    pub whole: File,
}

/// What comes with the manifests.
pub enum PackagingFiles {
    Bundle(Box<BundleFiles>),
    /// The manifests are what Helm renders, and this is Chart.yaml.
    Chart(File),
    None,
}

impl Input {
    pub fn new(source: String, manifests: Vec<File>, packaging: PackagingFiles) -> Self {
        let whole = File::new(source.clone(), b"");
        Self {
            source,
            manifests,
            packaging,
            is_editable: false,
            whole,
        }
    }

    pub fn bundle(source: String, manifests: Vec<File>, files: BundleFiles) -> Self {
        Self::new(source, manifests, PackagingFiles::Bundle(Box::new(files)))
    }

    pub fn bundle_files(&self) -> Option<&BundleFiles> {
        match &self.packaging {
            PackagingFiles::Bundle(files) => Some(files),
            PackagingFiles::Chart(_) | PackagingFiles::None => None,
        }
    }

    /// The manifests, then the bundle's metadata or Chart.yaml.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        let others = match &self.packaging {
            PackagingFiles::Bundle(files) => &files.metadata[..],
            PackagingFiles::Chart(chart) => std::slice::from_ref(chart),
            PackagingFiles::None => &[],
        };
        self.manifests.iter().chain(others)
    }

    /// The files that should be YAML or JSON, and cannot be read.
    pub fn broken_files(&self) -> impl Iterator<Item = &File> {
        // A bundle's folders may hold strays, such as a README, which only their names give away.
        let may_hold_strays = self
            .bundle_files()
            .is_some_and(|files| matches!(files.form, Form::Bundle | Form::Flat));
        self.files().filter(move |file| {
            (!may_hold_strays || is_manifest_name(file.name())) && file.problem().is_some()
        })
    }
}
