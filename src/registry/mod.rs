//! Container images, read in memory.

mod archive;
mod cache;
mod credentials;
mod digest;
mod http;
mod inspect;
mod layers;
mod login;
mod manifest;
mod network;
mod remote;
mod retry;

use std::io::Read;

use anyhow::Result;

pub use archive::{Archive, Archived};
pub use cache::Cache;
pub use inspect::Inspector;
pub use layers::{Layers, normalize};
pub use network::{Network, Refusal, RegistrySettings};
pub use remote::Registries;

pub use manifest::Manifest;

/// Where one image's manifests and blobs come from. Whatever it returns has been verified against its digest.
pub trait Store {
    /// The manifest with this digest, or the image's own.
    fn manifest(&self, digest: Option<&str>) -> Result<Vec<u8>>;

    fn blob(&self, digest: &str, limit: u64) -> Result<Box<dyn Read + '_>>;
}

#[derive(Clone)]
pub enum Location {
    Registry(oci_client::Reference),
    Archive(Archived),
}

impl Location {
    pub fn open<'a>(&self, registries: &'a Registries) -> Result<Box<dyn Store + 'a>> {
        Ok(match self {
            Self::Registry(reference) => Box::new(registries.open(reference)?),
            Self::Archive(image) => Box::new(image.clone()),
        })
    }
}
