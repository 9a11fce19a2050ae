//! What a registry and an archive have in common.

use std::io::Read;

use anyhow::Result;

use crate::limits;
use crate::system::disk::read_limited;

/// The manifests and blobs of one image. Whatever has a digest has been verified against it.
pub trait Store {
    /// The manifest with this digest, or without a digest the image's own.
    fn manifest(&self, digest: Option<&str>) -> Result<Vec<u8>>;

    /// A config or a layer. One of more than `limit` bytes is an error.
    fn blob(&self, digest: &str, limit: u64) -> Result<Box<dyn Read + '_>>;
}

/// Reads a manifest into memory, within the limit on its size.
pub fn read_manifest(content: impl Read) -> Result<Vec<u8>> {
    let bytes = read_limited(content, 0, limits::MANIFEST_BYTES, "the manifest")?;
    Ok(bytes)
}
