//! The whole pipeline: discovery, selection, rules, waivers, the baseline and fixes.

mod candidate;
pub(crate) mod config;
pub(crate) mod fix;
mod inspect;
mod judge;
mod listed;
mod names;
mod options;
mod pipeline;
mod plan;
mod read;
mod records;
mod roles;
mod run;
mod selection;
mod setup;
mod single;
mod standing;
mod submissions;
mod trials;
mod workers;

use std::path::PathBuf;

use crate::outcome::{Failure, Report};
use config::Config;

pub(crate) use options::{FixOptions, Options, RuleChoice};
pub(crate) use selection::Selection;
pub(crate) use setup::UnitOptions;
pub(crate) use single::{load_operators, repository_profile};

/// A scan's targets and settings.
#[derive(Clone)]
pub struct Scan {
    options: Options,
    config: Option<PathBuf>,
}

impl Scan {
    /// A scan of paths and image references with the default rules.
    pub fn new(targets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let options = Options {
            targets: targets.into_iter().map(Into::into).collect(),
            ..Options::default()
        };
        Self {
            options,
            config: None,
        }
    }

    /// Names the predecessor, for an image or a bundle that has no siblings beside it.
    #[must_use]
    pub fn previous(mut self, target: impl Into<String>) -> Self {
        self.options.previous = Some(target.into());
        self
    }

    /// Checks only what has changed since the git work tree left this branch or commit.
    #[must_use]
    pub fn since(mut self, reference: impl Into<String>) -> Self {
        self.options.selection.since = Some(reference.into());
        self
    }

    /// Applies an `olmscan.toml`: its profiles, severities, waivers, baseline and registries, and
    /// its targets if the scan has none. Without this, no config is read.
    #[must_use]
    pub fn config(mut self, path: impl Into<PathBuf>) -> Self {
        self.config = Some(path.into());
        self
    }

    /// Leaves out the findings that this baseline has. [`Report::write_baseline`] writes one.
    #[must_use]
    pub fn baseline(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.baseline = Some(path.into());
        self
    }

    /// Edits the files to make the safe fixes. The report then has what is left.
    #[must_use]
    pub fn fix(mut self) -> Self {
        self.options.fix = Some(FixOptions::default());
        self
    }

    /// Checks every target. Whatever cannot be read becomes a failure in the report.
    pub fn run(&self) -> Report {
        self.try_run()
            .unwrap_or_else(|error| Report::failed(Failure::new("olmscan", error)))
    }

    fn try_run(&self) -> anyhow::Result<Report> {
        let mut options = self.options.clone();
        if let Some(path) = &self.config {
            let config = Config::read(path)?;
            options.network.settings = config.registries.clone();
            options.apply_config(config);
        }
        Ok(options.run()?.report)
    }
}
