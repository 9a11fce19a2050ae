//! Image manifests, indexes and configs, in Docker's and OCI's forms.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::Store;
use super::layers::Layers;
use crate::limits;
use crate::system::disk::read_limited;

pub const MEDIA_TYPES: &[&str] = &[
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
];

const CONFIG_TYPES: &[&str] = &[
    "application/vnd.oci.image.config.v1+json",
    "application/vnd.docker.container.image.v1+json",
    "application/octet-stream",
];

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Platform {
    pub os: String,
    pub architecture: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    pub digest: String,
    #[serde(default)]
    pub size: u64,
    pub platform: Option<Platform>,
    #[serde(default)]
    media_type: String,
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
}

/// An image manifest, or an index when it has `manifests`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    schema_version: u32,
    pub manifests: Option<Vec<Descriptor>>,
    config: Option<Descriptor>,
    layers: Option<Vec<Descriptor>>,
}

#[derive(Deserialize, Default)]
pub struct Config {
    #[serde(flatten)]
    pub platform: Platform,
    config: Option<Settings>,
}

#[derive(Deserialize)]
struct Settings {
    #[serde(rename = "Labels")]
    labels: Option<BTreeMap<String, String>>,
}

impl Config {
    pub fn labels(self) -> BTreeMap<String, String> {
        self.config
            .and_then(|settings| settings.labels)
            .unwrap_or_default()
    }
}

impl Manifest {
    pub fn is_schema_1(bytes: &[u8]) -> bool {
        serde_json::from_slice::<Self>(bytes).is_ok_and(|manifest| manifest.schema_version == 1)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let manifest: Self =
            serde_json::from_slice(bytes).context("the image's manifest is malformed")?;
        ensure!(
            manifest.schema_version == 2,
            "the image has a schema 1 manifest; push it again with a current tool"
        );
        Ok(manifest)
    }

    /// The media type of its config, if that is not a container image's.
    pub fn artifact_kind(&self) -> Option<&str> {
        let kind = self
            .config
            .as_ref()
            .map_or("a manifest with no config", |config| &config.media_type);
        (!CONFIG_TYPES.contains(&kind)).then_some(kind)
    }

    /// Follows indexes down to one image: linux/amd64 if there is one, else any that is not an attestation.
    pub fn resolve(mut self, store: &dyn Store) -> Result<Self> {
        for _ in 0..limits::INDEX_DEPTH {
            let Some(entries) = &self.manifests else {
                return Ok(self);
            };
            let rank = |entry: &&Descriptor| match entry
                .platform
                .as_ref()
                .map(|p| (p.os.as_str(), p.architecture.as_str()))
            {
                Some(("linux", "amd64")) => 0,
                Some(("unknown", _)) => 2,
                _ => 1,
            };
            let best = entries
                .iter()
                .min_by_key(rank)
                .context("the image index is empty")?;
            self = Self::parse(&store.manifest(Some(&best.digest))?)?;
        }
        bail!(
            "image indexes are nested past the limit of {} levels",
            limits::INDEX_DEPTH
        )
    }

    pub fn config(&self, store: &dyn Store) -> Result<Config> {
        let Some(config) = &self.config else {
            return Ok(Config::default());
        };
        let bytes = read_limited(
            store.blob(&config.digest, limits::IMAGE_CONFIG_BYTES)?,
            config.size,
            limits::IMAGE_CONFIG_BYTES,
            "the image's config",
        )?;
        serde_json::from_slice(&bytes).context("the image's config is malformed")
    }

    pub fn unpack(&self, store: &dyn Store, into: &mut Layers) -> Result<()> {
        for layer in self.layers.iter().flatten() {
            ensure!(
                layer.size <= limits::LAYER_BYTES,
                limits::too_large("a layer", limits::LAYER_BYTES)
            );
            store
                .blob(&layer.digest, limits::LAYER_BYTES)
                .and_then(|blob| into.apply(blob))
                .with_context(|| format!("layer {}", layer.digest))?;
        }
        Ok(())
    }
}
