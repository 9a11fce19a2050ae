//! The files that an operator repository's pipeline reads beside the bundles.

mod ci;
mod config;
mod release_config;

use crate::yaml::File;
pub use ci::CiConfig;
pub use config::RepositoryConfig;
pub use release_config::{ReleaseConfig, ReleaseTarget};

/// The folder that holds a package's versions.
pub struct PackageFolder {
    pub source: String,
    pub name: String,
    /// The package's `ci.yaml`.
    pub ci: Option<File>,
    /// The repository's `config.yaml`.
    pub config: Option<File>,
    /// With `--since`: an empty file in the place of each version that is gone.
    pub removed: Vec<File>,
}

impl PackageFolder {
    pub fn ci_config(&self) -> Option<CiConfig<'_>> {
        self.ci.as_ref().map(|file| CiConfig::new(file.root()))
    }

    pub fn repository_config(&self) -> Option<RepositoryConfig<'_>> {
        self.config.as_ref().map(RepositoryConfig::new)
    }

    /// Which catalog the repository feeds, such as `community-operators`. Empty if it does not say.
    pub fn organization(&self) -> &str {
        self.repository_config()
            .map_or("", RepositoryConfig::organization)
    }

    /// Whether a pipeline's files show that the folder is a package in an operator repository.
    pub fn is_in_repository(&self) -> bool {
        self.ci.is_some() || !self.organization().is_empty()
    }

    /// Whether the package's edges are kept in file-based catalogs, and not in its CSVs.
    pub fn uses_fbc(&self) -> bool {
        self.ci_config()
            .is_some_and(|ci| ci.fbc_enabled().is_true())
    }

    /// The pipeline's static tests that `config.yaml` waives for this package.
    pub fn waived_tests(&self) -> Vec<&str> {
        match self.repository_config() {
            Some(config) => config.tests_waived_for(&self.name),
            None => Vec::new(),
        }
    }
}
