//! The files of a catalog, as a loader hands them over.

use std::sync::Arc;

use super::catalog::providers::Providers;
use crate::yaml::File;

/// The files that hold one package of a file-based catalog, or a template for one.
pub struct CatalogInput {
    /// Its folder, file or image.
    pub source: String,
    /// Tells it from the package's other catalogs, and goes into fingerprints.
    pub label: String,
    /// The labels that it has when it is reached through another target.
    pub other_labels: Vec<String>,
    pub package: String,
    pub files: Vec<File>,
    /// What the whole catalog provides, if all of it was read and any of it requires something.
    pub providers: Option<Arc<Providers>>,
}
