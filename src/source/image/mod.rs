//! Container images, read in memory.

mod credentials;
mod layers;
mod manifest;
mod registry;

use std::io::Read;

use anyhow::{Result, ensure};
pub use registry::{Network, Registries};

use crate::limits;
use crate::model::{Bundle, Form, Input};
use crate::yaml::{File, FilePool};
use layers::Layers;
use manifest::Manifest;

/// Where one image's manifests and blobs come from.
pub trait Store {
    /// The manifest with this digest, or the image's own. It is verified.
    fn manifest(&self, digest: Option<&str>) -> Result<Vec<u8>>;

    /// Reading fails at the end if the bytes do not have this digest.
    fn blob(&self, digest: &str) -> Result<Box<dyn Read + '_>>;
}

pub fn bundle(store: &dyn Store, source: &str, pool: &FilePool) -> Result<Input> {
    let manifest = Manifest::resolve(store)?;
    let labels = manifest.config(store)?.labels();
    let folder = |name: &str| {
        let labelled = labels.get(&format!("{}{name}.v1", Bundle::ANNOTATION_PREFIX));
        [Some(name.to_owned()), labelled.and_then(|path| layers::normalize(path))]
    };
    let (manifests, metadata) = (folder("manifests"), folder("metadata"));
    let mut layers = Layers::new(manifests.iter().chain(&metadata).flatten().cloned().collect(), limits::BUNDLE_BYTES);
    manifest.unpack(store, &mut layers)?;
    let files = |folders: &[Option<String>]| -> Vec<File> {
        let mut listings = folders.iter().flatten().map(|folder| layers.files_directly_in(folder).collect::<Vec<_>>());
        let files = listings.find(|files| !files.is_empty()).unwrap_or_default().into_iter();
        files
            .map(|(path, content)| match content {
                Ok(bytes) => pool.file(format!("{source}/{path}"), bytes),
                Err(cause) => File::unreadable(format!("{source}/{path}"), cause),
            })
            .collect()
    };
    let input = Input {
        manifests: files(&manifests),
        metadata: files(&metadata),
        labels,
        ..Input::new(source.to_owned(), Form::Bundle)
    };
    ensure!(!input.manifests.is_empty(), "the image is not an operator bundle: it has no files in /manifests");
    Ok(input)
}
