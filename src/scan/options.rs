//! Everything that can be said about a scan before it runs.

use std::path::PathBuf;
use std::sync::Arc;

use super::config::Config;
use super::{Selection, UnitOptions};
use crate::olm::PackageFolder;
use crate::platform::Platform;
use crate::platform::pod_security::Level;
use crate::registry::Network;
use crate::rules::{self, Profile, Rule, RuleSet};
use crate::trial;

#[derive(Clone, Default)]
pub struct Options {
    pub targets: Vec<String>,
    pub previous: Option<String>,
    pub selection: Selection,
    pub rules: RuleChoice,
    /// What holds for each unit.
    pub unit: UnitOptions,
    pub platform: Platform,
    pub pod_security: Option<Level>,
    pub network: Network,
    /// Pull the bundles that a catalog on disk only names.
    pub pulls: bool,
    pub inspects_images: bool,
    /// Run each operator, and judge it by what it does.
    pub trial: Option<trial::Options>,
    /// Hold every unit to policy, as the validators do.
    pub submits_all: bool,
    /// Keep each package's graph and grants, for the HTML report.
    pub keeps_outlines: bool,
    /// `None` for one thread for each core.
    pub jobs: Option<usize>,
    pub config: Arc<Config>,
    pub baseline: Option<PathBuf>,
    pub fix: Option<FixOptions>,
}

#[derive(Clone, Default)]
pub struct RuleChoice {
    /// When empty, every rule of the profiles.
    pub selected: Vec<&'static Rule>,
    pub ignored: Vec<&'static Rule>,
    pub profiles: Vec<Profile>,
    /// Only the rules of a trial are on, unless others are selected.
    pub is_for_trial: bool,
}

#[derive(Clone, Copy, Default)]
pub struct FixOptions {
    pub allows_unsafe: bool,
    /// Plan the edits, and make none.
    pub is_dry_run: bool,
}

impl Options {
    /// What the user has said of the platform, by its own flags or by naming a profile.
    pub(super) fn stated_platform(&self) -> Platform {
        self.platform
            .or(Profile::distribution_of_named(&self.rules.profiles))
    }

    /// What is set already wins over the config.
    pub fn apply_config(&mut self, config: Config) {
        if self.targets.is_empty() {
            self.targets.clone_from(&config.targets);
        }
        if self.rules.profiles.is_empty() {
            self.rules.profiles.clone_from(&config.profiles);
        }
        if self.rules.selected.is_empty() {
            self.rules
                .ignored
                .extend(rules::all().filter(|rule| config.is_off(rule.id)));
        }
        if self.baseline.is_none() {
            self.baseline.clone_from(&config.baseline);
        }
        self.config = Arc::new(config);
    }
}

impl RuleChoice {
    /// The rules for a package. One that the user names runs whatever the profile.
    pub(super) fn for_package(&self, folder: Option<&PackageFolder>) -> RuleSet {
        let is_named = !self.selected.is_empty();
        let profiles = self.profiles_for(folder);
        let mut rules: Vec<_> = if is_named {
            rules::all()
                .filter(|rule| has(&self.selected, rule))
                .collect()
        } else if self.is_for_trial {
            rules::of_trials().collect()
        } else {
            rules::of_profiles(&profiles).collect()
        };
        rules.retain(|rule| !has(&self.ignored, rule));
        RuleSet {
            rules,
            is_named,
            profiles,
        }
    }

    /// `olm-v1` is about the installer, so it does not take the place of a repository's policy.
    fn profiles_for(&self, folder: Option<&PackageFolder>) -> Vec<Profile> {
        let mut profiles = self.profiles.clone();
        if profiles.iter().all(|&profile| profile == Profile::OlmV1) {
            profiles.extend(folder.and_then(Profile::of_repository));
        }
        profiles
    }
}

fn has(list: &[&Rule], rule: &Rule) -> bool {
    list.iter().any(|listed| listed.id == rule.id)
}
