//! Finds and reads inputs. No other module touches the disk or the network for them.

pub mod catalog;

pub mod chart;
pub mod code;
pub mod folder;
pub mod image;
mod manifests;
mod plan;

use std::path::PathBuf;
use std::sync::Arc;

use crate::operator::Input;
use crate::registry::{Location, Network, Registries};
use crate::yaml::FilePool;

pub use plan::{Group, Part, Plan};

/// Where one bundle, or one set of manifests, is.
#[derive(Clone)]
pub enum Origin {
    Folder(folder::BundleFolder),
    Image {
        source: String,
        location: Location,
        head: Arc<image::Head>,
    },
    /// An image that a catalog says is a bundle.
    Listed {
        source: String,
        location: Location,
        reads_labels: bool,
    },
    Chart(PathBuf),
    Manifests(PathBuf),
    Stdin,
}

impl Origin {
    pub fn is_remote(&self) -> bool {
        matches!(
            self,
            Self::Image {
                location: Location::Registry(_),
                ..
            }
        )
    }

    pub fn source(&self) -> String {
        match self {
            Self::Folder(folder) => folder.source(),
            Self::Image { source, .. } | Self::Listed { source, .. } => source.clone(),
            Self::Chart(path) | Self::Manifests(path) => path.display().to_string(),
            Self::Stdin => "-".into(),
        }
    }
}

/// How the user wants inputs read.
#[derive(Clone, Default)]
pub struct ReadOptions {
    pub network: Network,
    pub values: chart::Values,
    /// A git reference: only what has changed since is judged.
    pub since: Option<String>,
}

pub struct Reader {
    pub registries: Registries,
    values: chart::Values,
}

impl Reader {
    pub fn new(options: ReadOptions) -> Self {
        Self {
            registries: Registries::new(options.network),
            values: options.values,
        }
    }

    pub fn load(&self, origin: &Origin, pool: &FilePool) -> anyhow::Result<Input> {
        match origin {
            Origin::Folder(folder) => folder.load(pool),
            Origin::Image {
                source,
                location,
                head,
            } => head.bundle(&*location.open(&self.registries)?, source, pool),
            Origin::Listed {
                source,
                location,
                reads_labels,
            } => {
                let store = location.open(&self.registries)?;
                let head = if *reads_labels {
                    image::Head::read(&*store)
                } else {
                    image::Head::unlabelled(&*store)
                };
                head?.bundle(&*store, source, pool)
            }
            Origin::Chart(path) => chart::render(path, &self.values, pool),
            Origin::Manifests(path) => manifests::from_path(path, pool),
            Origin::Stdin => manifests::from_stdin(),
        }
    }
}
