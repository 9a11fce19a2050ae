//! Runs a checked operator, before any rule judges it.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use super::Options;
use super::run::Run;
use super::workers::isolated;
use crate::observed::Trials;
use crate::operator::Operator;
use crate::outcome::{Failure, Report, TrialRecord};
use crate::registry::Registries;
use crate::rules::{RuleSet, Settings};
use crate::trial::{self, Bench, Entrant};

/// It is set up for the first operator, so that a run with nothing to try needs no sandbox.
pub struct LazyBench<'a> {
    options: &'a trial::Options,
    registries: &'a Registries,
    jobs: usize,
    bench: OnceLock<Result<Bench>>,
}

impl<'a> LazyBench<'a> {
    pub fn new(options: &'a Options, registries: &'a Registries) -> Option<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Some(Self {
            options: options.trial.as_ref()?,
            registries,
            jobs: options.jobs.unwrap_or(cores),
            bench: OnceLock::new(),
        })
    }

    fn get(&self) -> Result<&Bench> {
        let make = || Bench::new(self.options, self.registries, self.jobs);
        let bench = self.bench.get_or_init(make).as_ref();
        bench.map_err(|error| anyhow!("{error:#}"))
    }
}

impl Run<'_> {
    /// `None` where no trial is asked for, or there could be none. `named` are the versions of
    /// `--previous`.
    pub(super) fn try_out<'a>(
        &self,
        operator: &'a Operator<'a>,
        settings: &Settings,
        named: &[&'a Operator<'a>],
        rules: &RuleSet,
        report: &mut Report,
    ) -> Option<Trials> {
        let bench = self.bench?;
        let earlier = named.iter().copied();
        let earlier = earlier.filter(|other| named.len() == 1 || other.rank() < operator.rank());
        let entrant = Entrant {
            operator,
            previous: earlier.max_by_key(|other| other.rank()),
            platform: settings.platform_for(operator, &rules.profiles),
            pod_security: settings.pod_security,
            namespace: settings.namespace.as_deref(),
            apis: &self.setup.values.api_versions,
        };
        let source = &operator.input.source;
        match isolated(|| bench.get()?.try_out(&entrant, self.registries)) {
            Ok(trials) => {
                let each = trials.each.iter();
                report
                    .trials
                    .extend(each.map(|trial| TrialRecord::new(source, trial)));
                Some(trials)
            }
            Err(error) => {
                report.failures.push(Failure::new(source, error));
                None
            }
        }
    }
}
