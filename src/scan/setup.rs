//! What belongs to one unit beside its files: its values, its needs and its account.

use std::path::PathBuf;

use itertools::Itertools;

use super::Options;
use crate::load::chart::Values;
use crate::load::code::{self, Purpose};
use crate::needs::{Creations, Needs, Sources};
use crate::outcome::Failure;
use crate::rules::{Requirement, Settings};

/// As the user gives it.
#[derive(Clone, Default)]
pub struct UnitOptions {
    pub values: Values,
    pub needs: Vec<PathBuf>,
    pub creates: Vec<PathBuf>,
    pub account: Option<String>,
    pub reports_unused: bool,
}

/// With the needs gathered. Units with the same options share one.
#[derive(Default)]
pub struct Setup {
    pub values: Values,
    pub settings: Settings,
    /// The files that the needs were read from. A unit changes when one of them does.
    pub sources: Vec<PathBuf>,
}

impl Setup {
    pub fn gather(unit: &UnitOptions, options: &Options, failures: &mut Vec<Failure>) -> Self {
        let settings = Settings {
            platform: options.stated_platform(),
            pod_security: options.pod_security,
            namespace: unit.values.namespace.clone(),
            account: unit.account.clone(),
            given: given(unit, options),
            ..Settings::default()
        };
        let mut setup = Self {
            values: Values {
                platform: settings.platform,
                ..unit.values.clone()
            },
            settings,
            sources: Vec::new(),
        };
        if !unit.needs.is_empty() {
            let before = failures.len();
            let needs = Needs::gather(&setup.read(&unit.needs, Purpose::Needs, failures));
            if failures.len() == before && needs.is_empty() {
                let paths = unit.needs.iter().map(|path| path.display()).join(" ");
                let cause = "--needs found no role rule, no `+kubebuilder:rbac` marker and no \
                             watch here, so there is nothing to compare the grants with";
                failures.push(Failure::new(paths, cause));
            }
            if failures.len() > before {
                setup.settings.unreadable.push(Requirement::Needs);
            }
            setup.settings.needs = Some(needs);
        }
        if !unit.creates.is_empty() {
            let before = failures.len();
            let sources = setup.read(&unit.creates, Purpose::Creates, failures);
            if failures.len() > before {
                setup.settings.unreadable.push(Requirement::Creates);
            }
            setup.settings.creations = Some(Creations::gather(sources));
        }
        setup
    }

    fn read(
        &mut self,
        paths: &[PathBuf],
        purpose: Purpose,
        failures: &mut Vec<Failure>,
    ) -> Sources {
        let mut all = Sources::default();
        for path in paths {
            match code::read(path, purpose) {
                Ok(sources) => {
                    all.manifests.extend(sources.manifests);
                    all.go.extend(sources.go);
                }
                Err(error) => failures.push(Failure::new(path.display(), error)),
            }
        }
        self.sources
            .extend(all.manifests.iter().map(|file| PathBuf::from(&file.path)));
        self.sources
            .extend(all.go.iter().map(|go| PathBuf::from(&go.file.path)));
        all
    }
}

fn given(unit: &UnitOptions, options: &Options) -> Vec<Requirement> {
    let mut given = Vec::new();
    if !unit.needs.is_empty() {
        given.push(Requirement::Needs);
    }
    if !unit.creates.is_empty() {
        given.push(Requirement::Creates);
    }
    // To name a rule is to ask for it.
    if unit.reports_unused
        || options
            .rules
            .selected
            .iter()
            .any(|rule| rule.is_on_request())
    {
        given.push(Requirement::UnusedFlag);
    }
    if options.inspects_images {
        given.push(Requirement::Registry);
    }
    if options.selection.since.is_some() {
        given.push(Requirement::BaseCommit);
    }
    if options.trial.is_some() {
        given.push(Requirement::Trial);
    }
    given
}
