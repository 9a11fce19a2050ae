//! `olmscan.toml`

mod policy;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::registry::RegistrySettings;
use crate::rules::Profile;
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
    waivers: Vec<policy::Waiver>,
    pub registries: RegistrySettings,
    #[serde(skip)]
    pub path: PathBuf,
}

fn one_or_many<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Vec<Profile>, D::Error> {
    let value = toml::Value::deserialize(source)?;
    if value.is_array() {
        value
    } else {
        vec![value].into()
    }
    .try_into()
    .map_err(|error: toml::de::Error| serde::de::Error::custom(error.message()))
}

impl Config {
    pub fn is_off(&self, rule: &'static str) -> bool {
        self.rules.get(&policy::RuleId(rule)) == Some(&policy::Level::Off)
    }

    /// The named file, else the nearest one at or above the targets, else the same for the working folder.
    pub fn find(named: Option<&Path>, targets: &[impl AsRef<str>]) -> Result<Self> {
        let shortened = |path: PathBuf| {
            Path::new(".")
                .canonicalize()
                .ok()
                .and_then(|here| Some(path.strip_prefix(here).ok()?.to_owned()))
                .unwrap_or(path)
        };
        let above = |start: &Path| {
            start
                .ancestors()
                .map(|folder| folder.join(NAME))
                .find(|path| path.is_file())
        };
        let fallback = Path::new(".")
            .canonicalize()
            .ok()
            .and_then(|here| above(&here));
        let on_disk = targets.iter().filter_map(|target| {
            Some((
                target.as_ref(),
                Path::new(target.as_ref()).canonicalize().ok()?,
            ))
        });
        let nearest =
            on_disk.map(|(target, path)| (target, above(&path).or_else(|| fallback.clone())));
        let nearest = nearest
            .unique_by(|(_, config)| config.clone())
            .take(2)
            .collect_vec();
        let path = match (named, &nearest[..]) {
            (Some(path), _) => Some(path.to_owned()),
            (None, []) => fallback.map(shortened),
            (None, [(_, config)]) => config.clone().map(shortened),
            (None, [(one, _), (other, _), ..]) => {
                bail!(
                    "{one} and {other} are not under the same {NAME}; check them apart, or name one with --config"
                )
            }
        };
        match path {
            Some(path) => Self::read(&path).with_context(|| path.display().to_string()),
            None => Ok(Self::default()),
        }
    }

    fn read(path: &Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let file = Source::new(String::new(), &std::fs::read(path)?);
        let described = |error: toml::de::Error| {
            let start = error.span().map_or(0, |span| span.start);
            anyhow!(
                "line {}: {}",
                file.span(start, start).line_in_text(),
                error.message()
            )
        };
        let version = toml::from_str::<toml::Table>(file.text())
            .map_err(described)?
            .get("version")
            .and_then(toml::Value::as_integer);
        ensure!(
            version.is_none_or(|version| version == i64::from(VERSION)),
            "this olmscan reads version {VERSION} of the format; upgrade it"
        );
        let mut config: Self = toml::from_str(file.text()).map_err(described)?;
        for target in config
            .targets
            .iter_mut()
            .filter(|target| !target.contains(':') || folder.join(target).exists())
        {
            *target = folder.join(&target).display().to_string();
        }
        config.baseline = config.baseline.map(|file| folder.join(file));
        config.registries.ca_file = config.registries.ca_file.map(|file| folder.join(file));
        Ok(Self {
            path: path.into(),
            ..config
        })
    }
}
