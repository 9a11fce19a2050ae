//! The flags that say how targets are read, which several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;

use super::cluster_args::ClusterArgs;
use crate::load::chart::Values;
use crate::operator::{Input, Operator};
use crate::platform::Platform;
use crate::registry::{Cache, Network, Registries};
use crate::rules::Profile;
use crate::scan::config::Config;
use crate::scan::{load_operators, repository_profile};
use crate::yaml::File;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading targets")]
pub struct InputArgs {
    /// The config file [default: the nearest olmscan.toml above the target or the working folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A values file for a chart, passed on to helm
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,
    /// A value for a chart, passed on to helm
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// An API that the cluster serves beside its built-in ones, as GROUP/VERSION or
    /// GROUP/VERSION/KIND; passed on to helm. A trial serves a stand-in for each KIND
    #[arg(long, value_name = "API", value_delimiter = ',')]
    api_versions: Vec<String>,
    /// The name of a chart's release, passed on to helm
    #[arg(long, value_name = "NAME")]
    release_name: Option<String>,
    /// Use HTTP instead of HTTPS, for every registry
    #[arg(long)]
    plain_http: bool,
    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// Give up on a request when the registry is silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// How many times to repeat a request to a registry that failed [default: 6]
    #[arg(long, value_name = "N")]
    retries: Option<u8>,
    /// Where to keep what registries send [default: the platform's cache folder]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// Neither read nor write the cache of what registries send
    #[arg(long, conflicts_with_all = ["cache_dir", "offline"])]
    no_cache: bool,
    /// Make no request to any registry, and use only what is in the cache
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

/// The one operator of a target.
pub struct Loaded {
    pub input: Input,
    /// What the flags, the config and the repository around it say of its platform.
    platform: Platform,
}

impl Loaded {
    /// `operator` is the one that was read from the input.
    pub fn platform(&self, operator: &Operator) -> Platform {
        self.platform.or(operator.claimed_distribution())
    }
}

impl InputArgs {
    pub fn config(&self, targets: &[impl AsRef<str>]) -> Result<Config> {
        Config::find(self.config.as_deref(), targets)
    }

    pub fn network(&self, config: &Config) -> Network {
        let mut settings = config.registries.clone();
        settings.ca_file = self.ca_file.clone().or(settings.ca_file);
        settings.retries = self.retries.unwrap_or(settings.retries);
        Network {
            settings,
            is_all_plain_http: self.plain_http,
            timeout: Duration::from_secs(self.timeout),
            is_offline: self.offline,
            cache: if self.no_cache {
                None
            } else {
                Cache::new(self.cache_dir.clone())
            },
            ..Network::default()
        }
    }

    pub fn values(&self) -> Values {
        Values {
            files: self.values.clone(),
            settings: self.set.clone(),
            api_versions: self.api_versions.clone(),
            release_name: self.release_name.clone(),
            ..Values::default()
        }
    }

    pub fn platform(&self) -> Result<Platform> {
        self.cluster.platform()
    }

    /// The one operator of a target. An answer drawn from part of it could be wrong, so a broken
    /// file is an error. `namespace` is where a chart is installed.
    pub fn load_one(&self, target: &str, namespace: Option<&str>) -> Result<Loaded> {
        let config = self.config(&[target])?;
        let registries = Registries::new(self.network(&config));
        let mut platform = self
            .platform()?
            .or(Profile::distribution_of_named(&config.profiles));
        let values = Values {
            platform,
            namespace: namespace.map(str::to_owned),
            ..self.values()
        };
        let mut inputs = Vec::new();
        for loaded in load_operators(target, &values, &registries) {
            inputs.push(
                loaded.map_err(|failure| anyhow!("{}: {}", failure.source, failure.message))?,
            );
        }
        let count = inputs.len();
        let Ok(input) = inputs.into_iter().exactly_one() else {
            bail!("{target} holds {count} bundles; name one of them")
        };
        input.broken_files().try_for_each(File::ensure_readable)?;
        if config.profiles.is_empty() {
            let of_repository = repository_profile(&input);
            platform = platform.or(Profile::distribution_of_inferred(of_repository.as_slice()));
        }
        Ok(Loaded { input, platform })
    }
}
