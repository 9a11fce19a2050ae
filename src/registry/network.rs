//! Which registries may be asked, and how.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use oci_client::Reference;
use schemars::JsonSchema;
use serde::Deserialize;

use super::cache::Cache;
use super::unobtainable::Unobtainable;

/// What a reference with neither a tag nor a digest stands for.
pub const DEFAULT_TAG: &str = "latest";

/// A choice, not a figure that registries publish: small files mostly wait for the round trip.
const DEFAULT_CONCURRENCY: NonZeroU8 = NonZeroU8::new(16).expect("it is not zero");
/// With delays that double from 0.1 s, this outlasts an outage of about six seconds.
const DEFAULT_RETRIES: u8 = 6;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

// These doc comments are the descriptions in the config's JSON schema. The long ones are
// attributes, because a wrapped comment would put a line break there.
/// How registries are reached.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RegistrySettings {
    #[doc = "The only registries or repository prefixes that may be contacted, \
             after mirrors are applied. Absent: any."]
    pub allow: Option<Vec<String>>,
    /// For a registry or repository prefix, the one to ask in its place. The longest match wins.
    pub mirrors: BTreeMap<String, String>,
    /// The registries that speak HTTP, each as HOST or HOST:PORT.
    pub plain_http: Vec<String>,
    /// A PEM file of certificate authorities to trust beside the system's.
    pub ca_file: Option<PathBuf>,
    /// The most requests in flight to one registry.
    pub concurrency: NonZeroU8,
    /// How many times a failed request is tried again.
    pub retries: u8,
}

impl Default for RegistrySettings {
    fn default() -> Self {
        Self {
            allow: None,
            mirrors: BTreeMap::new(),
            plain_http: Vec::new(),
            ca_file: None,
            concurrency: DEFAULT_CONCURRENCY,
            retries: DEFAULT_RETRIES,
        }
    }
}

/// The config's settings for registries, with those that only the command line gives.
#[derive(Clone)]
pub struct Network {
    pub settings: RegistrySettings,
    pub is_all_plain_http: bool,
    /// For a connection and for each read, so that a large layer may take longer as a whole.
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
            timeout: DEFAULT_TIMEOUT,
            is_offline: false,
            cache: None,
            progress: ProgressBar::hidden(),
        }
    }
}

impl Network {
    /// The reference to ask for in place of `reference`: on its mirror, if it has one.
    pub fn route(&self, reference: &Reference) -> Result<Reference> {
        let name = self.apply_mirror(full_name(reference));
        let routed = match reference.digest() {
            Some(digest) => format!("{name}@{digest}"),
            None => format!("{name}:{}", reference.tag().unwrap_or(DEFAULT_TAG)),
        };
        let routed: Reference = routed
            .parse()
            .with_context(|| format!("the mirror `{name}`"))?;
        if !self.is_allowed(&routed) {
            bail!(Unobtainable::NotAllowed);
        }
        Ok(routed)
    }

    pub fn is_plain_http(&self, registry: &str) -> bool {
        let listed = &self.settings.plain_http;
        self.is_all_plain_http || listed.iter().any(|host| host == registry)
    }

    fn apply_mirror(&self, name: String) -> String {
        // A prefix sorts before what extends it, so the longest match is the last.
        for (prefix, mirror) in self.settings.mirrors.iter().rev() {
            if let Some(rest) = strip_name_prefix(&name, prefix) {
                return format!("{}{rest}", mirror.trim_end_matches('/'));
            }
        }
        name
    }

    fn is_allowed(&self, reference: &Reference) -> bool {
        let Some(prefixes) = &self.settings.allow else {
            return true;
        };
        let name = full_name(reference);
        prefixes
            .iter()
            .any(|prefix| strip_name_prefix(&name, prefix).is_some())
    }
}

/// The registry and the repository, without a tag or a digest.
pub fn full_name(reference: &Reference) -> String {
    format!("{}/{}", reference.registry(), reference.repository())
}

/// What follows `prefix` in `name`. Only whole parts match: `a/b` is no prefix of `a/bc`.
fn strip_name_prefix<'a>(name: &'a str, prefix: &str) -> Option<&'a str> {
    name.strip_prefix(prefix.trim_end_matches('/'))
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))
}
