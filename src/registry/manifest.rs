//! Image manifests, indexes and configs, in Docker's and OCI's forms.

use std::collections::BTreeMap;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::layers::Layers;
use super::store::Store;
use crate::limits;
use crate::operator::inspection::ImagePlatform;
use crate::system::disk::read_limited;

/// The forms of manifest that registries are asked for.
pub const MEDIA_TYPES: &[&str] = &[
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
];

/// The media types of a container image's config. Any other marks an artifact, such as a chart.
const IMAGE_CONFIG_TYPES: &[&str] = &[
    "application/vnd.oci.image.config.v1+json",
    "application/vnd.docker.container.image.v1+json",
    // This says nothing of the content, so it is no proof of an artifact.
    "application/octet-stream",
];

/// An image manifest, or an index when it has `manifests`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    schema_version: u32,
    pub manifests: Option<Vec<Descriptor>>,
    config: Option<Descriptor>,
    layers: Option<Vec<Descriptor>>,
}

/// A manifest's pointer to a config, a layer or another manifest.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    pub digest: String,
    #[serde(default)]
    size: u64,
    pub platform: Option<ImagePlatform>,
    #[serde(default)]
    media_type: String,
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
}

/// The parts of an image's config that olmscan reads.
#[derive(Deserialize, Default)]
pub struct ImageConfig {
    #[serde(flatten)]
    pub platform: ImagePlatform,
    #[serde(rename = "config")]
    pub container: Option<ContainerConfig>,
}

/// How a container of the image is run. Docker writes `null` for what is not set.
#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase")]
pub struct ContainerConfig {
    labels: Option<BTreeMap<String, String>>,
    pub entrypoint: Option<Vec<String>>,
    pub cmd: Option<Vec<String>>,
    pub env: Option<Vec<String>>,
    pub user: Option<String>,
    pub working_dir: Option<String>,
}

/// How well an index's entry stands for the whole image, from best to worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Preference {
    Wanted,
    OtherPlatform,
    /// BuildKit lists attestations beside the images, under the platform `unknown/unknown`.
    Attestation,
}

impl Descriptor {
    fn preference(&self, architecture: &str) -> Preference {
        match &self.platform {
            Some(platform) if platform.os == "linux" && platform.architecture == architecture => {
                Preference::Wanted
            }
            Some(platform) if platform.os == "unknown" => Preference::Attestation,
            _ => Preference::OtherPlatform,
        }
    }
}

impl ImageConfig {
    pub fn labels(self) -> BTreeMap<String, String> {
        self.container
            .and_then(|container| container.labels)
            .unwrap_or_default()
    }
}

impl Manifest {
    /// Whether it has Docker's first form, which `parse` refuses.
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

    /// What it describes, if that is not a container image: the media type of its config.
    pub fn artifact_kind(&self) -> Option<&str> {
        let Some(config) = &self.config else {
            return Some("a manifest with no config");
        };
        if IMAGE_CONFIG_TYPES.contains(&config.media_type.as_str()) {
            return None;
        }
        Some(&config.media_type)
    }

    /// Follows indexes down to one image: that for linux/amd64 if there is one, else the first.
    pub fn resolve(self, store: &dyn Store) -> Result<Self> {
        self.resolve_for("amd64", store)
    }

    /// As [`Self::resolve`], for Linux on another processor.
    pub fn resolve_for(self, architecture: &str, store: &dyn Store) -> Result<Self> {
        let mut manifest = self;
        let mut indexes = 0;
        while let Some(entries) = &manifest.manifests {
            indexes += 1;
            ensure!(
                indexes <= limits::INDEX_DEPTH,
                "image indexes are nested past the limit of {} levels",
                limits::INDEX_DEPTH
            );
            let best = entries
                .iter()
                .min_by_key(|entry| entry.preference(architecture))
                .context("the image index is empty")?;
            manifest = Self::parse(&store.manifest(Some(&best.digest))?)?;
        }
        Ok(manifest)
    }

    /// Fetches the image's config. A manifest that names none gets an empty one.
    pub fn config(&self, store: &dyn Store) -> Result<ImageConfig> {
        let Some(config) = &self.config else {
            return Ok(ImageConfig::default());
        };
        let limit = limits::IMAGE_CONFIG_BYTES;
        let blob = store.blob(&config.digest, limit)?;
        let bytes = read_limited(blob, config.size, limit, "the image's config")?;
        serde_json::from_slice(&bytes).context("the image's config is malformed")
    }

    /// Fetches the image's layers and stacks them, lowest first.
    pub fn unpack(&self, store: &dyn Store, into: &mut Layers) -> Result<()> {
        self.each_layer(store, |blob| into.apply(blob))
    }

    /// Fetches the image's layers, lowest first.
    pub fn each_layer(
        &self,
        store: &dyn Store,
        mut apply: impl FnMut(Box<dyn Read + '_>) -> Result<()>,
    ) -> Result<()> {
        for layer in self.layers.iter().flatten() {
            // The stated size saves a download. The store holds the real size to the same limit.
            ensure!(
                layer.size <= limits::LAYER_BYTES,
                limits::too_large("a layer", limits::LAYER_BYTES)
            );
            store
                .blob(&layer.digest, limits::LAYER_BYTES)
                .and_then(&mut apply)
                .with_context(|| format!("layer {}", layer.digest))?;
        }
        Ok(())
    }
}
