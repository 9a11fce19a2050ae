//! Asks registries about images. It reads manifests, configs and tags, and never a layer.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use semver::Version;

use super::digest;
use super::manifest::{Descriptor, Manifest};
use super::remote::{Registries, RemoteImage};
use super::unobtainable::Unobtainable;
use crate::kube::Tag;
use crate::limits;
use crate::operator::inspection::{Digests, Found, ImagePlatform, Inspection, Tags};
use crate::system::memo::Memo;

/// Remembers each answer for the rest of the run, since the same images come up many times.
pub struct Inspector<'a> {
    registries: &'a Registries,
    /// By reference.
    images: Memo<Inspection>,
    /// By repository.
    tag_lists: Memo<Result<Vec<String>>>,
    /// What a tag points at, by `repository:tag`.
    tag_digests: Memo<Result<Digests>>,
}

/// A search for the tag that points at one image.
struct TagSearch<'a> {
    remote: RemoteImage<'a>,
    repository: &'a str,
    wanted: &'a Digests,
}

/// The order in which other releases' tags are tried. Fields are compared in order, least first.
/// An image that was left behind is most likely that of the nearest earlier release.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SearchOrder {
    is_not_earlier: bool,
    newest_first: Reverse<Option<[u64; 3]>>,
}

impl SearchOrder {
    fn of(tag: Tag, version: &Version) -> Self {
        let standing = tag.standing(version);
        Self {
            is_not_earlier: standing.is_some_and(|standing| !standing.is_older()),
            newest_first: Reverse(tag.release()),
        }
    }
}

impl<'a> Inspector<'a> {
    pub fn new(registries: &'a Registries) -> Self {
        Self {
            registries,
            images: Memo::default(),
            tag_lists: Memo::default(),
            tag_digests: Memo::default(),
        }
    }

    /// What its registry says of one image.
    pub fn image(&self, reference: &str) -> Arc<Inspection> {
        self.images.get(reference, || {
            self.inspect(reference).unwrap_or_else(inspection_of_error)
        })
    }

    /// The release tags in the repository of `image`, which `version` runs as `reference`.
    /// `None` when the registry does not show its tags.
    pub fn tags(
        &self,
        reference: &str,
        repository: &str,
        image: &Found,
        version: &Version,
    ) -> Result<Option<Tags>> {
        let search = TagSearch {
            remote: self.open(reference)?,
            repository,
            wanted: &image.digests,
        };
        match self.search_tags(&search, version) {
            Ok(tags) => Ok(Some(tags)),
            Err(error) if error.is::<Unobtainable>() => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn open(&self, reference: &str) -> Result<RemoteImage<'a>> {
        self.registries.open(&reference.parse()?)
    }

    fn inspect(&self, reference: &str) -> Result<Inspection> {
        let remote = self.open(reference)?;
        let manifest = remote.current_manifest()?;
        match describe(&manifest, &remote) {
            // A config that is gone is a fault of the registry, and no proof that the image is.
            Err(error) if is_missing(&error) => bail!("a part of it is missing from the registry"),
            outcome => outcome,
        }
    }

    fn search_tags(&self, search: &TagSearch, version: &Version) -> Result<Tags> {
        let listed = self
            .tag_lists
            .get(search.repository, || search.remote.tags());
        let release_tags: Vec<Tag> = borrow_outcome(&listed)?
            .iter()
            .map(|tag| Tag(tag))
            .filter(|tag| tag.release().is_some() && !tag.is_floating())
            .collect();
        let (own, mut others): (Vec<Tag>, Vec<Tag>) =
            release_tags.iter().partition(|tag| tag.names(version));
        others.sort_by_key(|tag| SearchOrder::of(*tag, version));

        let mut pointing = self.first_pointing(search, &own)?;
        if pointing.is_none() {
            pointing = self.first_pointing(search, &others)?;
        }
        Ok(Tags {
            pointing,
            own: own.first().map(|&Tag(name)| name.to_owned()),
            releases: release_tags
                .iter()
                .filter_map(|tag| tag.release())
                .collect(),
        })
    }

    /// The first of `tags` that points at the wanted image. Each one tried costs a request.
    fn first_pointing(&self, search: &TagSearch, tags: &[Tag]) -> Result<Option<String>> {
        for &Tag(name) in tags.iter().take(limits::TAGS_RESOLVED) {
            let key = format!("{}:{name}", search.repository);
            let outcome = self.tag_digests.get(&key, || {
                let manifest = search.remote.tagged_manifest(name)?;
                Ok(digests_of(&manifest))
            });
            let digests = match borrow_outcome(&outcome) {
                Ok(digests) => digests,
                // The tag has been deleted since it was listed.
                Err(error) if is_missing(&error) => continue,
                Err(error) => return Err(error),
            };
            if digests.is_same_image(search.wanted) {
                return Ok(Some(name.to_owned()));
            }
        }
        Ok(None)
    }
}

fn inspection_of_error(error: anyhow::Error) -> Inspection {
    match Unobtainable::cause_of(&error) {
        Some(Unobtainable::Missing) => Inspection::Missing,
        Some(cause) => Inspection::Hidden(cause.reason()),
        None => Inspection::Failed(format!("{error:#}")),
    }
}

fn is_missing(error: &anyhow::Error) -> bool {
    Unobtainable::cause_of(error) == Some(Unobtainable::Missing)
}

/// Borrows a remembered value, or copies the remembered error, which cannot be cloned.
fn borrow_outcome<T>(outcome: &Result<T>) -> Result<&T> {
    let error = match outcome {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    match Unobtainable::cause_of(error) {
        Some(cause) => Err(cause.into()),
        None => Err(anyhow!("{error:#}")),
    }
}

fn describe(manifest_bytes: &[u8], remote: &RemoteImage) -> Result<Inspection> {
    let digests = digests_of(manifest_bytes);
    if Manifest::is_schema_1(manifest_bytes) {
        // The image exists, though its platform and labels are in a form that is not read.
        return Ok(Inspection::Found(Found {
            digests,
            ..Found::default()
        }));
    }

    let manifest = Manifest::parse(manifest_bytes)?;
    let index_platforms = manifest.manifests.as_deref().map(platforms_in_index);
    let image = manifest.resolve(remote)?;
    if let Some(kind) = image.artifact_kind() {
        return Ok(Inspection::Artifact(kind.to_owned()));
    }

    let config = image.config(remote)?;
    let platforms = match index_platforms {
        Some(platforms) => platforms,
        None if config.platform.architecture.is_empty() => Vec::new(),
        None => vec![config.platform.clone()],
    };
    Ok(Inspection::Found(Found {
        digests,
        platforms,
        labels: config.labels(),
    }))
}

/// Empty, for "not known", if any entry names no platform: that entry might be for any.
fn platforms_in_index(entries: &[Descriptor]) -> Vec<ImagePlatform> {
    let platforms: Option<Vec<_>> = entries.iter().map(|entry| entry.platform.clone()).collect();
    platforms.unwrap_or_default()
}

fn digests_of(manifest_bytes: &[u8]) -> Digests {
    let entries = match Manifest::parse(manifest_bytes) {
        Ok(manifest) => manifest.manifests.unwrap_or_default(),
        // What cannot be parsed still has a digest of its own to compare.
        Err(_) => Vec::new(),
    };
    Digests {
        own: digest::of(manifest_bytes),
        in_index: entries.into_iter().map(|entry| entry.digest).collect(),
    }
}
