//! `olmscan.toml`

mod policy;
mod waiver;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::registry::RegistrySettings;
use crate::rules::Profile;
use crate::system::disk;
use crate::text::Source;

const NAME: &str = "olmscan.toml";
const VERSION: u32 = 1;

/// Settings for olmscan. Paths are relative to this file, and flags win over it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The version of this format: 1.
    version: Option<u32>,
    /// What to check when the command names nothing: paths and image references.
    pub targets: Vec<String>,
    /// The sets of rules to run beside the default ones.
    #[serde(alias = "profile", deserialize_with = "one_or_many")]
    pub profiles: Vec<Profile>,
    /// The baseline to use when --baseline names none.
    pub baseline: Option<PathBuf>,
    /// For a rule's id, the severity of all of its findings, or "off".
    rules: BTreeMap<policy::RuleId, policy::Level>,
    waivers: Vec<waiver::Waiver>,
    pub registries: RegistrySettings,
    #[serde(skip)]
    pub path: PathBuf,
}

fn one_or_many<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Vec<Profile>, D::Error> {
    let list = match toml::Value::deserialize(source)? {
        toml::Value::Array(items) => items,
        one => vec![one],
    };
    toml::Value::Array(list)
        .try_into()
        .map_err(|error: toml::de::Error| serde::de::Error::custom(error.message()))
}

impl Config {
    pub fn is_off(&self, rule: &'static str) -> bool {
        self.rules.get(&policy::RuleId(rule)) == Some(&policy::Level::Off)
    }

    /// The named file, else the nearest one at or above the targets, else the same for the working
    /// folder.
    pub fn find(named: Option<&Path>, targets: &[impl AsRef<str>]) -> Result<Self> {
        if let Some(path) = named {
            return Self::read(path);
        }
        let here = disk::real_path(Path::new("."));
        match nearest_to_all(targets, &here)? {
            Some(path) => Self::read(path.strip_prefix(&here).unwrap_or(&path)),
            None => Ok(Self::default()),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut config = Self::parse(path).with_context(|| path.display().to_string())?;
        let folder = path.parent().unwrap_or(Path::new(""));
        for target in &mut config.targets {
            let is_image = target.contains(':') && !folder.join(&target).exists();
            if !is_image {
                *target = folder.join(&target).display().to_string();
            }
        }
        config.baseline = config.baseline.map(|file| folder.join(file));
        config.registries.ca_file = config.registries.ca_file.map(|file| folder.join(file));
        config.path = path.into();
        Ok(config)
    }

    fn parse(path: &Path) -> Result<Self> {
        let source = Source::new(String::new(), &std::fs::read(path)?);
        // The version is read first, since a later one may have keys that this one refuses.
        let table: toml::Table =
            toml::from_str(source.text()).map_err(|error| with_line(&error, &source))?;
        let version = table.get("version").and_then(toml::Value::as_integer);
        ensure!(
            version.is_none_or(|version| version == i64::from(VERSION)),
            "this olmscan reads version {VERSION} of the format; upgrade it"
        );
        toml::from_str(source.text()).map_err(|error| with_line(&error, &source))
    }
}

/// toml's own message quotes the line, which may hold a password in a URL.
fn with_line(error: &toml::de::Error, source: &Source) -> anyhow::Error {
    let start = error.span().map_or(0, |span| span.start);
    anyhow!(
        "line {}: {}",
        source.span(start, start).line_in_text(),
        error.message()
    )
}

/// One target's config must never speak for another.
fn nearest_to_all(targets: &[impl AsRef<str>], here: &Path) -> Result<Option<PathBuf>> {
    let fallback = nearest(here);
    let mut first: Option<(&str, Option<PathBuf>)> = None;
    for target in targets.iter().map(AsRef::as_ref) {
        let Ok(path) = Path::new(target).canonicalize() else {
            continue;
        };
        let config = nearest(&path).or_else(|| fallback.clone());
        let (first_target, first_config) = first.get_or_insert((target, config.clone()));
        ensure!(
            *first_config == config,
            "{first_target} and {target} are not under the same {NAME}; \
             check them apart, or name one with --config"
        );
    }
    Ok(first.map_or(fallback, |(_, config)| config))
}

fn nearest(start: &Path) -> Option<PathBuf> {
    start
        .ancestors()
        .map(|folder| folder.join(NAME))
        .find(|path| path.is_file())
}
