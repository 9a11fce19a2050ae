//! The files of one bundle, as a source hands them over.

use std::collections::BTreeMap;

use crate::yaml::File;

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
    /// Objects that are applied as they are.
    Manifests,
    /// What a Helm chart renders. Its `metadata` is Chart.yaml.
    Chart,
}

pub struct Input {
    /// The folder as the user would type it, or the image reference.
    pub source: String,
    pub form: Form,
    /// The name of the version folder, which catalogs require to be the version.
    pub folder_name: Option<String>,
    /// The name of the folder that holds the package's versions.
    pub package_folder: Option<String>,
    pub manifests: Vec<File>,
    pub metadata: Vec<File>,
    pub release_config: Option<File>,
    /// Its files are on disk as they were read, so `--fix` can edit them.
    pub is_editable: bool,
    /// With `--since`: the files that have changed, if the bundle was there before.
    pub edited: Vec<String>,
    /// A catalog's file, and which of its documents lists this bundle.
    pub catalog_entry: Option<(File, usize)>,
    /// The names of the folders and dot files in `manifests/`.
    pub strays: Vec<String>,
    /// The labels of the image that it was pulled from, if they were read.
    pub labels: Option<BTreeMap<String, String>>,
    /// Stands for the bundle itself in a finding that no file is to blame for.
    pub whole: File,
}

impl Input {
    pub fn new(source: String, form: Form) -> Self {
        let whole = File::new(source.clone(), b"");
        Self {
            source,
            form,
            folder_name: None,
            package_folder: None,
            manifests: Vec::new(),
            metadata: Vec::new(),
            release_config: None,
            is_editable: false,
            edited: Vec::new(),
            catalog_entry: None,
            strays: Vec::new(),
            labels: None,
            whole,
        }
    }

    /// The files that their names say are YAML or JSON, and that cannot be read. Other unreadable files are strays.
    pub fn broken_files(&self) -> impl Iterator<Item = &File> {
        self.manifests.iter().chain(&self.metadata).filter(|file| {
            (!matches!(self.form, Form::Bundle | Form::Flat) || Self::is_manifest_name(file.name()))
                && file.problem().is_some()
        })
    }

    pub fn is_manifest_name(name: &str) -> bool {
        name.rsplit_once('.').is_some_and(|(_, ending)| {
            ["yaml", "yml", "json"]
                .iter()
                .any(|known| ending.eq_ignore_ascii_case(known))
        })
    }
}
