//! Asks registries about the images that bundles run. It reads manifests and configs, never a layer.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use semver::Version;

use super::manifest::Manifest;
use super::remote::Remote;
use super::{Refusal, Registries, digest};
use crate::kube::Tag;
use crate::limits;
use crate::operator::inspection::{Found, Inspection, Tags};
use crate::system::memo::Memo;

pub struct Inspector<'a> {
    registries: &'a Registries,
    images: Memo<Inspection>,
    tag_lists: Memo<Result<Vec<String>>>,
    /// A tag's digest, and those in its index.
    digests: Memo<Result<Vec<String>>>,
}

/// An error that several bundles share.
fn shared<T>(outcome: &Result<T>) -> Result<&T> {
    outcome.as_ref().map_err(|error| {
        error
            .downcast_ref::<Refusal>()
            .map_or_else(|| anyhow!("{error:#}"), |refusal| (*refusal).into())
    })
}

fn digests_in(bytes: &[u8]) -> Result<Vec<String>> {
    let children = Manifest::parse(bytes)
        .ok()
        .and_then(|manifest| manifest.manifests)
        .unwrap_or_default();
    Ok([digest::of(bytes)?]
        .into_iter()
        .chain(children.into_iter().map(|child| child.digest))
        .collect())
}

impl<'a> Inspector<'a> {
    pub fn new(registries: &'a Registries) -> Self {
        Self {
            registries,
            images: Memo::default(),
            tag_lists: Memo::default(),
            digests: Memo::default(),
        }
    }

    fn open(&self, reference: &str) -> Result<Remote<'a>> {
        self.registries.open(&reference.parse()?)
    }

    pub fn image(&self, reference: &str) -> Arc<Inspection> {
        self.images.get(reference, || {
            let manifest = self
                .open(reference)
                .and_then(|remote| Ok((remote.current_manifest()?, remote)));
            // A config that is gone is a fault of the registry's, and no proof that the image is.
            let outcome = manifest.and_then(|(bytes, remote)| {
                describe(&bytes, &remote).map_err(|error| match error.downcast_ref() {
                    Some(Refusal::Missing) => anyhow!("a part of it is missing from the registry"),
                    _ => error,
                })
            });
            outcome.unwrap_or_else(|error| match error.downcast_ref() {
                Some(Refusal::Missing) => Inspection::Missing,
                Some(refusal) => Inspection::Hidden(Refusal::reason(*refusal)),
                None => Inspection::Failed(format!("{error:#}")),
            })
        })
    }

    /// Which releases' tags point at `image`. `None` when the registry keeps its tags to itself.
    pub fn tags(
        &self,
        reference: &str,
        repository: &str,
        image: &Found,
        version: &Version,
    ) -> Result<Option<Tags>> {
        let remote = self.open(reference)?;
        let listed = self.tag_lists.get(repository, || remote.tags());
        let all = match shared(&listed) {
            Err(error) if error.is::<Refusal>() => return Ok(None),
            all => all?
                .iter()
                .map(|tag| Tag(tag))
                .filter(|tag| tag.release().is_some() && !tag.is_floating())
                .collect_vec(),
        };
        let first_pointing = |tags: &[Tag]| -> Result<Option<String>> {
            for tag in tags.iter().take(limits::TAGS_RESOLVED) {
                let digests = self.digests.get(&format!("{repository}:{}", tag.0), || {
                    digests_in(&remote.tagged(tag.0)?)
                });
                match shared(&digests) {
                    Ok(digests)
                        if image.digests.iter().any(|ours| *ours == digests[0])
                            || digests.contains(&image.digests[0]) =>
                    {
                        return Ok(Some(tag.0.to_owned()));
                    }
                    Err(error) if error.downcast_ref() != Some(&Refusal::Missing) => {
                        return Err(error);
                    }
                    _ => {}
                }
            }
            Ok(None)
        };
        let (own, mut others): (Vec<Tag>, Vec<Tag>) =
            all.iter().partition(|tag| tag.names(version));
        // The nearest earlier release is by far the likeliest.
        others.sort_by_key(|tag| {
            (
                tag.standing(version)
                    .is_some_and(|standing| !standing.is_older()),
                std::cmp::Reverse(tag.release()),
            )
        });
        let pointing = first_pointing(&own).and_then(|own| {
            if own.is_some() {
                Ok(own)
            } else {
                first_pointing(&others)
            }
        });
        match pointing {
            Err(error) if error.is::<Refusal>() => Ok(None),
            pointing => Ok(Some(Tags {
                pointing: pointing?,
                own: own.first().map(|tag| tag.0.to_owned()),
                releases: all.iter().filter_map(|tag| tag.release()).collect(),
            })),
        }
    }
}

fn describe(bytes: &[u8], remote: &Remote) -> Result<Inspection> {
    let mut found = Found {
        digests: digests_in(bytes)?,
        ..Found::default()
    };
    if Manifest::is_schema_1(bytes) {
        return Ok(Inspection::Found(found));
    }
    let top = Manifest::parse(bytes)?;
    let platforms = top.manifests.iter().flatten().map(|entry| {
        entry
            .platform
            .as_ref()
            .map(|platform| (platform.os.clone(), platform.architecture.clone()))
    });
    let (platforms, is_index) = (
        platforms.collect::<Option<Vec<_>>>(),
        top.manifests.is_some(),
    );
    let image = top.resolve(remote)?;
    if let Some(kind) = image.artifact_kind() {
        return Ok(Inspection::Artifact(kind.to_owned()));
    }
    let config = image.config(remote)?;
    let own = (
        config.platform.os.clone(),
        config.platform.architecture.clone(),
    );
    found.platforms = if is_index {
        platforms.unwrap_or_default()
    } else {
        Vec::from_iter((!own.1.is_empty()).then_some(own))
    };
    found.labels = config.labels();
    Ok(Inspection::Found(found))
}
