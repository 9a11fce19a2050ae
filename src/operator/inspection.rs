//! What registries say of the images that bundles run.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub enum Inspection {
    Found(Found),
    Missing,
    /// Something else than a container image, of this media type.
    Artifact(String),
    /// It could not be looked at, for this reason, and that is no failure.
    Hidden(&'static str),
    Failed(String),
}

#[derive(Default)]
pub struct Found {
    /// Its own digest, then those in its index.
    pub digests: Vec<String>,
    /// Operating systems and architectures. Empty when they are not known.
    pub platforms: Vec<(String, String)>,
    pub labels: BTreeMap<String, String>,
}

/// The tags in the repository of an operator's image that name a release.
pub struct Tags {
    /// One that points at the image: this release's, if that does.
    pub pointing: Option<String>,
    /// This release's, wherever it points.
    pub own: Option<String>,
    pub releases: Vec<[u64; 3]>,
}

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
    pub fn found(&self, reference: &str) -> Option<&Found> {
        match self.images.get(reference).map(Arc::as_ref) {
            Some(Inspection::Found(found)) => Some(found),
            _ => None,
        }
    }
}
