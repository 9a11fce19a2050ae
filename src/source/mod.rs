//! Finds and reads inputs. No other module touches the disk or the network for them.

mod discover;
mod disk;
mod folder;
pub mod image;
mod plan;
mod target;

pub use plan::{Entry, Group, Part, Plan};

use crate::model::Input;
use crate::yaml::FilePool;

/// Where one bundle is.
#[derive(Clone)]
pub enum Origin {
    Folder(folder::BundleFolder),
    Image { typed: String, reference: oci_client::Reference },
}

impl Origin {
    pub fn source(&self) -> String {
        match self {
            Self::Folder(folder) => folder.source(),
            Self::Image { typed, .. } => typed.clone(),
        }
    }

    pub fn load(&self, pool: &FilePool, registries: &image::Registries) -> anyhow::Result<Input> {
        match self {
            Self::Folder(folder) => folder.load(pool),
            Self::Image { typed, reference } => image::bundle(&registries.open(reference)?, typed, pool),
        }
    }
}
