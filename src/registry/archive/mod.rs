//! Images on disk: an OCI layout, as a folder or a tar file, and what `docker save` writes.

mod files;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use self::files::ArchiveFiles;
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::manifest::Manifest;
use super::store::{Store, read_manifest};
use super::{digest, tarball};
use crate::limits;
use crate::system::disk::{name_of, read_limited};

/// The annotations that name an image in a layout. The first holds a whole reference, where the
/// second may hold only a tag.
const NAME_ANNOTATIONS: [&str; 2] = [
    "io.containerd.image.name",
    "org.opencontainers.image.ref.name",
];

/// An open archive, which holds at least one image.
pub struct Archive {
    files: ArchiveFiles,
    pub images: Vec<ListedImage>,
}

/// An image as its archive lists it.
pub struct ListedImage {
    /// Its tags or whole references, as the archive gives them.
    pub names: Vec<String>,
    root: Root,
}

/// Where reading an image starts.
enum Root {
    /// A layout keeps the manifest as a blob, with this digest.
    OciLayout { digest: String },
    /// `docker save` keeps no manifest, so one is made up. Its "digests" are paths in the archive.
    DockerSave { manifest: Vec<u8> },
}

/// One entry of the `manifest.json` that `docker save` writes. It names files by their paths.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct SavedImage {
    config: String,
    repo_tags: Option<Vec<String>>,
    layers: Vec<String>,
}

impl Archive {
    /// Whether `path` is an OCI layout or a tar file, compressed or not.
    pub fn is_at(path: &Path) -> bool {
        if !path.is_file() {
            return path.join("oci-layout").is_file();
        }
        File::open(path)
            .and_then(tarball::decompress)
            .is_ok_and(tarball::is_tar)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let files = ArchiveFiles::open(path)?;
        // An archive that has both lists is read as a layout, where everything has a digest.
        let images = if let Ok(index) = read_list(&files, "index.json") {
            images_in_layout(&index)?
        } else if let Ok(list) = read_list(&files, "manifest.json") {
            images_saved_by_docker(&list)?
        } else {
            bail!(
                "it is neither an OCI layout nor the output of `docker save`: \
                 it has no index.json or manifest.json"
            );
        };
        ensure!(!images.is_empty(), "it holds no image");
        Ok(Self { files, images })
    }

    /// The position in `images` of the one that `reference` names, by name or by digest.
    pub fn find(&self, reference: &str) -> Option<usize> {
        self.images
            .iter()
            .position(|image| image.is_named_by(reference))
    }
}

impl ListedImage {
    fn is_named_by(&self, reference: &str) -> bool {
        if let Root::OciLayout { digest } = &self.root
            && let Some((_, pinned)) = reference.split_once('@')
            && pinned == digest
        {
            return true;
        }
        self.names.iter().any(|name| name == reference)
    }
}

impl SavedImage {
    fn into_listed(self) -> ListedImage {
        let layers: Vec<Value> = self
            .layers
            .iter()
            .map(|path| json!({"digest": path}))
            .collect();
        let manifest = json!({
            "schemaVersion": 2,
            "config": {"digest": self.config},
            "layers": layers,
        });
        ListedImage {
            names: self.repo_tags.unwrap_or_default(),
            root: Root::DockerSave {
                manifest: manifest.to_string().into_bytes(),
            },
        }
    }
}

fn read_list(files: &ArchiveFiles, name: &str) -> Result<Vec<u8>> {
    let copy = files.copy_of(name, limits::FILE_BYTES)?;
    Ok(read_limited(copy, 0, limits::FILE_BYTES, name)?)
}

fn images_in_layout(index: &[u8]) -> Result<Vec<ListedImage>> {
    let mut images = Vec::new();
    for mut entry in Manifest::parse(index)?.manifests.unwrap_or_default() {
        let names = NAME_ANNOTATIONS
            .into_iter()
            .filter_map(|key| entry.annotations.remove(key))
            .collect();
        let root = Root::OciLayout {
            digest: entry.digest,
        };
        images.push(ListedImage { names, root });
    }
    Ok(images)
}

fn images_saved_by_docker(list: &[u8]) -> Result<Vec<ListedImage>> {
    let saved: Vec<SavedImage> =
        serde_json::from_slice(list).context("manifest.json is malformed")?;
    Ok(saved.into_iter().map(SavedImage::into_listed).collect())
}

/// One image of an archive: the archive, and the image's position in its `images`.
#[derive(Clone)]
pub struct Archived(pub Arc<Archive>, pub usize);

impl Archived {
    fn root(&self) -> &Root {
        let Self(archive, position) = self;
        &archive.images[*position].root
    }

    fn files(&self) -> &ArchiveFiles {
        let Self(archive, _) = self;
        &archive.files
    }

    fn layout_blob(&self, digest: &str, limit: u64) -> Result<Box<dyn Read>> {
        let parsed = digest::parse(digest)?;
        let path = format!("blobs/{}/{}", parsed.algorithm, parsed.hex);
        let mut copy = self.files().copy_of(&path, limit)?;
        digest::verify(&mut copy, digest)?;
        Ok(Box::new(copy))
    }

    fn saved_blob(&self, path: &str, limit: u64) -> Result<Box<dyn Read>> {
        let mut copy = self.files().copy_of(path, limit)?;
        if let Some(digest) = digest_in_file_name(path) {
            digest::verify(&mut copy, &digest)?;
        }
        Ok(Box::new(copy))
    }
}

impl Store for Archived {
    fn manifest(&self, digest: Option<&str>) -> Result<Vec<u8>> {
        if let Some(digest) = digest {
            return read_manifest(self.blob(digest, limits::MANIFEST_BYTES)?);
        }
        match self.root() {
            Root::OciLayout { digest } => self.manifest(Some(digest)),
            Root::DockerSave { manifest } => Ok(manifest.clone()),
        }
    }

    fn blob(&self, digest: &str, limit: u64) -> Result<Box<dyn Read + '_>> {
        match self.root() {
            Root::OciLayout { .. } => self.layout_blob(digest, limit),
            Root::DockerSave { .. } => self.saved_blob(digest, limit),
        }
    }
}

/// Most saved files are named for their digest: `sha256:HEX`, `HEX.json` or `blobs/sha256/HEX`.
/// The oldest form, `ID/layer.tar`, has none to check.
fn digest_in_file_name(path: &str) -> Option<String> {
    if digest::parse(path).is_ok() {
        return Some(path.to_owned());
    }
    let name = name_of(Path::new(path));
    let name = name.trim_start_matches("sha256:");
    let hex = name.split('.').next()?;
    let digest = format!("sha256:{hex}");
    digest::parse(&digest).ok()?;
    Some(digest)
}
