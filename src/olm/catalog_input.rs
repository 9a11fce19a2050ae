//! The files of a catalog, as a loader hands them over.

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
}
