//! One pass over the targets: discovery, the plan, and each group in turn.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::Options;
use super::plan::{Group, Plan};
use super::read::read_operator;
use super::setup::Setup;
use super::single::{Previous, load_operators};
use super::trials::LazyBench;
use super::workers::{Work, Workers, isolated};
use crate::discover;
use crate::operator::Input;
use crate::outcome::{Failure, LeftOut, Report, Role};
use crate::registry::{Inspector, Registries};

/// What every group of a scan is read and judged with.
pub struct Run<'a> {
    pub options: &'a Options,
    pub workers: &'a Workers,
    pub registries: &'a Registries,
    pub inspector: Inspector<'a>,
    /// That of the units which the user has said nothing else of.
    pub setup: &'a Arc<Setup>,
    pub previous: &'a Previous<'a>,
    pub bench: Option<&'a LazyBench<'a>>,
}

/// What came of one group.
#[derive(Default)]
struct Checked {
    report: Report,
    /// In lower case.
    channels: BTreeSet<String>,
}

pub fn scan(options: &Options) -> Result<Report> {
    let workers = Workers::new(
        options.jobs,
        options.network.settings.concurrency.get().into(),
    )?;
    let registries = Registries::new(options.network.clone());
    options.network.progress.reset();
    let mut failures = Vec::new();
    let setup = Arc::new(workers.install(|| Setup::gather(&options.unit, options, &mut failures)));
    let Plan { groups, mut report } = workers.install(|| {
        let surveys = discover::survey_all(&options.targets, &registries);
        Plan::of(surveys, &options.selection, &registries, &setup)
    });
    let previous_inputs = match &options.previous {
        Some(target) => load_operators(target, &setup.values, &registries),
        None => Vec::new(),
    };
    let previous = read_previous(&previous_inputs, &groups, options, &mut report.failures);
    report.failures.append(&mut failures);

    let bench = LazyBench::new(options, &registries);
    let run = Run {
        options,
        workers: &workers,
        registries: &registries,
        inspector: Inspector::new(&registries),
        setup: &setup,
        previous: &previous,
        bench: bench.as_ref(),
    };
    let mut channels = BTreeSet::new();
    for checked in run.check_all(&groups) {
        report.append(checked.report);
        channels.extend(checked.channels);
    }
    options.network.progress.finish_and_clear();
    // Many bundles may name one image, or lie under one config.
    report.failures = report
        .failures
        .into_iter()
        .unique_by(|failure| (failure.source.clone(), failure.message.clone()))
        .collect();
    if report.failures.is_empty() {
        report.failures = run.unknown_names(&report.account, channels);
    }
    if report.failures.is_empty() {
        report.failures.extend(nothing_checked(&report, options));
    }
    log_roles(&report);
    Ok(report)
}

fn read_previous<'a>(
    inputs: &'a [Result<Input, Failure>],
    groups: &[Group],
    options: &Options,
    failures: &mut Vec<Failure>,
) -> Previous<'a> {
    let mut previous = Previous::default();
    for input in inputs {
        match read_operator(input) {
            Ok(operator) => {
                // No rule judges it, so nothing else would say that it is broken.
                if let Err(error) = operator.ensure_whole() {
                    failures.push(Failure::new(&operator.input.source, error));
                }
                previous.operators.push(operator);
            }
            Err(failure) => failures.push(failure),
        }
    }
    for group in groups {
        let checked = group
            .members
            .iter()
            .filter(|member| group.role_of(member, &options.selection) == Role::Checked);
        previous
            .checked_kinds
            .extend(checked.map(|member| member.kind()));
    }
    previous
}

impl Run<'_> {
    fn check_all(&self, groups: &[Group]) -> Vec<Checked> {
        let progress = &self.options.network.progress;
        progress.set_length(groups.iter().map(Group::size).sum::<usize>() as u64);
        let is_remote = self.options.pulls
            || self.options.inspects_images
            || groups.iter().any(Group::is_remote);
        let kind = if is_remote {
            Work::Waiting
        } else {
            Work::Computing
        };
        self.workers
            .map_packages(kind, groups, Group::size, |group| {
                let checked = isolated(|| Ok(self.check_group(group)));
                progress.inc(group.size() as u64);
                checked.unwrap_or_else(|error| {
                    let mut report = Report::failed(Failure::new(group.source(), error));
                    report.account.units = group.unread_records(&self.options.selection);
                    Checked {
                        report,
                        ..Checked::default()
                    }
                })
            })
    }

    fn check_group(&self, group: &Group) -> Checked {
        let mut checked = Checked::default();
        self.read_group(group, |package| {
            if !self.options.selection.channels.is_empty() {
                checked.channels.extend(super::names::channels_of(&package));
            }
            checked.report.append(self.judge_package(package, group));
        });
        checked
    }
}

/// To check nothing is a pass only under `--since`, and only if all that was left is unchanged or
/// was not asked for.
fn nothing_checked(report: &Report, options: &Options) -> Option<Failure> {
    let account = &report.account;
    if !account.checked().is_empty() {
        return None;
    }
    let reasons = account
        .passed_over()
        .map(|(_, reason)| reason)
        .collect_vec();
    let was_narrowed = reasons.iter().any(|reason| reason.is_by_flag());
    if options.selection.since.is_some() && was_narrowed && !reasons.contains(&LeftOut::NoPackage) {
        return None;
    }
    let cause = match account.passed_over().next() {
        Some((unit, reason)) => format!(
            "found nothing to check; {} was passed over: {reason}",
            unit.source
        ),
        None => "found nothing to check".to_owned(),
    };
    Some(Failure::new(options.targets.join(" "), cause))
}

fn log_roles(report: &Report) {
    for unit in &report.account.units {
        if let Role::History(reason) = unit.role
            && unit.is_operator()
        {
            log::info!("{}: read as history, since {reason}", unit.source);
        }
    }
}
