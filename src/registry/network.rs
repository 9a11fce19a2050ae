//! Which registries may be asked, and how.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use oci_client::Reference;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Cache;

/// How registries are reached.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RegistrySettings {
    /// The only registries or repository prefixes that may be contacted, after mirrors are applied. Absent: any.
    pub allow: Option<Vec<String>>,
    /// For a registry or repository prefix, the one to ask in its place. The longest match wins.
    pub mirrors: BTreeMap<String, String>,
    /// The registries that speak HTTP, each as HOST or HOST:PORT.
    pub plain_http: Vec<String>,
    /// A PEM file of certificate authorities to trust beside the system's.
    pub ca_file: Option<PathBuf>,
    /// The most requests in flight to one registry.
    pub concurrency: std::num::NonZeroU8,
    /// How many times a failed request is tried again.
    pub retries: u8,
}

impl Default for RegistrySettings {
    fn default() -> Self {
        let concurrency = const { std::num::NonZeroU8::new(16).expect("it is not zero") };
        Self {
            allow: None,
            mirrors: BTreeMap::new(),
            plain_http: Vec::new(),
            ca_file: None,
            concurrency,
            retries: 6,
        }
    }
}

#[derive(Clone)]
pub struct Network {
    pub settings: RegistrySettings,
    pub is_all_plain_http: bool,
    pub timeout: Duration,
    pub is_offline: bool,
    pub cache: Option<Cache>,
    /// Shows the bytes fetched.
    pub progress: ProgressBar,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            settings: RegistrySettings::default(),
            is_all_plain_http: false,
            timeout: Duration::from_secs(30),
            is_offline: false,
            cache: None,
            progress: ProgressBar::hidden(),
        }
    }
}

/// Why an image was not got, where asking again would not help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Missing,
    Unauthorized,
    NotAllowed,
    Offline,
}

impl Refusal {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Missing => "the registry does not have it (not found)",
            Self::Unauthorized => {
                "the registry refused access (unauthorized); log in with `docker login` or `podman login`"
            }
            Self::NotAllowed => "its registry is not among those that the config allows",
            Self::Offline => "it is not in the cache, and --offline forbids a request",
        }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.reason())
    }
}

impl std::error::Error for Refusal {}

/// What follows `prefix` in `name`, if it ends where a part of the name does.
fn after<'a>(name: &'a str, prefix: &str) -> Option<&'a str> {
    name.strip_prefix(prefix.trim_end_matches('/'))
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Network {
    /// The reference to ask for in place of `reference`.
    pub fn route(&self, reference: &Reference) -> Result<Reference> {
        let mut name = format!("{}/{}", reference.registry(), reference.repository());
        if let Some(mirrored) = self
            .settings
            .mirrors
            .iter()
            .rev()
            .find_map(|(prefix, mirror)| {
                Some(format!(
                    "{}{}",
                    mirror.trim_end_matches('/'),
                    after(&name, prefix)?
                ))
            })
        {
            name = mirrored;
        }
        let version = reference.digest().map_or_else(
            || format!(":{}", reference.tag().unwrap_or("latest")),
            |digest| format!("@{digest}"),
        );
        let routed: Reference = format!("{name}{version}")
            .parse()
            .with_context(|| format!("the mirror `{name}`"))?;
        let name = format!("{}/{}", routed.registry(), routed.repository());
        let is_allowed = self
            .settings
            .allow
            .as_ref()
            .is_none_or(|list| list.iter().any(|prefix| after(&name, prefix).is_some()));
        if is_allowed {
            Ok(routed)
        } else {
            Err(Refusal::NotAllowed.into())
        }
    }

    pub fn is_plain_http(&self, registry: &str) -> bool {
        self.is_all_plain_http
            || self
                .settings
                .plain_http
                .iter()
                .any(|listed| listed == registry)
    }

    pub fn authorities(&self) -> Result<Option<Vec<u8>>> {
        let read = |path: &PathBuf| std::fs::read(path).with_context(|| path.display().to_string());
        self.settings.ca_file.as_ref().map(read).transpose()
    }
}
