//! What registries say of the images that bundles run.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Deserialize;

/// The outcome of asking a registry about one image.
pub enum Inspection {
    Found(Found),
    /// The registry says that it does not have the image.
    Missing,
    /// The reference names something other than a container image, of this media type.
    Artifact(String),
    /// It may not be looked at, for this reason. The rules that need it are skipped.
    Hidden(&'static str),
    /// The registry gave no usable answer, for this reason. The run fails.
    Failed(String),
}

/// An image that its registry serves.
#[derive(Default)]
pub struct Found {
    pub digests: Digests,
    /// What it is built for. Empty when that is not known.
    pub platforms: Vec<ImagePlatform>,
    pub labels: BTreeMap<String, String>,
}

/// The digests by which an image may be pinned.
#[derive(Default, PartialEq, Eq)]
pub struct Digests {
    /// That of its own manifest or index.
    pub own: String,
    /// Those of its index's entries. Empty if it is not an index.
    pub in_index: Vec<String>,
}

impl Digests {
    /// Whether the two are one image, or one is an index that lists the other.
    pub fn is_same_image(&self, other: &Self) -> bool {
        self.own == other.own
            || self.in_index.contains(&other.own)
            || other.in_index.contains(&self.own)
    }
}

/// What an image runs on, as an index or a config states it, such as `linux` and `amd64`.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct ImagePlatform {
    pub os: String,
    pub architecture: String,
}

/// The tags that name a release, in the repository of an operator's own image.
pub struct Tags {
    /// A tag that points at the image. The tag of the bundle's own version is preferred.
    pub pointing: Option<String>,
    /// The tag of the bundle's own version, wherever it points.
    pub own: Option<String>,
    /// The major, minor and patch numbers of each tag.
    pub releases: Vec<[u64; 3]>,
}

/// All that was learnt about the images of one package.
#[derive(Default)]
pub struct Inspected {
    /// By reference.
    pub images: HashMap<String, Arc<Inspection>>,
    /// By the bundle's source.
    pub tags: HashMap<String, Tags>,
    /// The sources of the bundles whose tags the registry failed to list.
    pub without_tags: Vec<String>,
}

impl Inspected {
    /// The image with this reference, if it was asked about and its registry serves it.
    pub fn found(&self, reference: &str) -> Option<&Found> {
        match self.images.get(reference)?.as_ref() {
            Inspection::Found(found) => Some(found),
            _ => None,
        }
    }
}
