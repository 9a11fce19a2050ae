//! Where an image is.

use anyhow::Result;
use oci_client::Reference;

use super::archive::Archived;
use super::remote::Registries;
use super::store::Store;

/// An image that has been named, and not yet read.
#[derive(Clone)]
pub enum Location {
    Registry(Reference),
    Archive(Archived),
}

impl Location {
    /// Makes no request yet, but fails if the config does not allow the image's registry.
    pub fn open<'a>(&self, registries: &'a Registries) -> Result<Box<dyn Store + 'a>> {
        match self {
            Self::Registry(reference) => Ok(Box::new(registries.open(reference)?)),
            Self::Archive(image) => Ok(Box::new(image.clone())),
        }
    }
}
