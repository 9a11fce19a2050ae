//! Judges the checked versions of one package, and the package itself.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::candidate::{Candidate, Content};
use super::plan::Group;
use super::read::PackageParts;
use super::records::Records;
use super::roles::{Roles, Units};
use super::run::Run;
use super::selection::Change;
use super::workers::{Work, isolated};
use crate::olm::PackageFolder;
use crate::operator::{Operator, Package};
use crate::outcome::outline::Outline;
use crate::outcome::{Failure, Finding, Report, Role};
use crate::rules::{self, Context, Judgement, RuleSet, Settings};

/// A candidate that is checked, and could be read.
struct Subject<'a> {
    /// Its place among the package's candidates.
    at: usize,
    operator: &'a Operator<'a>,
    settings: &'a Settings,
}

impl<'r> Run<'r> {
    pub(super) fn judge_package<'a>(&self, parts: PackageParts<'a>, group: &Group) -> Report
    where
        'r: 'a,
    {
        let PackageParts {
            name,
            is_named_by_folder,
            folder,
            candidates,
            catalogs,
            parts,
            missing,
        } = parts;
        let named = self.previous.for_package(name, &candidates);
        let mut operators = candidates
            .iter()
            .filter_map(|candidate| candidate.operator())
            .collect_vec();
        let unknown = named
            .iter()
            .filter(|previous| {
                !operators
                    .iter()
                    .any(|known| known.bundle().is_some() && known.name == previous.name)
            })
            .collect_vec();
        operators.extend(unknown);
        let mut package = Package::new(name, folder, operators, catalogs);
        package.missing = missing;
        let roles = Units {
            package: &package,
            is_named_by_folder,
            candidates: &candidates,
            parts: &parts,
            folder: group.folder.as_ref(),
        }
        .roles(&self.options.selection);

        let mut report = Report::default();
        report.failures = failures(&candidates, &roles, folder);
        let subjects = subjects(&candidates, &roles);
        let checked = subjects
            .iter()
            .map(|subject| subject.operator)
            .collect_vec();
        package.checked = checked
            .iter()
            .map(|operator| operator.input.source.as_str())
            .collect();
        if self.options.inspects_images {
            package.inspected = Some(self.inspect(&checked, &mut report.failures));
        }

        let units = Units {
            package: &package,
            is_named_by_folder,
            candidates: &candidates,
            parts: &parts,
            folder: group.folder.as_ref(),
        };
        let mut records = Records::of(&units, &roles);
        if roles.has_checked() {
            let rules = self.options.rules.for_package(folder);
            // With several of either, the versions say which follows which.
            let previous = match (&named[..], &subjects[..]) {
                ([only], [_]) => Some(*only),
                _ => None,
            };
            let judgements = self.workers.map(Work::Computing, &subjects, |subject| {
                judge_operator(subject, previous, &package, &rules)
            });
            let mut shared =
                isolated(|| Ok(rules::judge_package(&package, &rules, &self.setup.settings)));
            if let Ok(shared) = &mut shared {
                let hidden = hidden_sources(&units, &roles);
                shared
                    .findings
                    .retain(|finding| !hidden.contains(finding.source.as_str()));
            }
            collect(
                &mut report,
                &mut records,
                &subjects,
                judgements,
                shared,
                &package,
                &rules,
            );
            if self.options.keeps_outlines {
                report.outlines.insert(
                    name.to_owned(),
                    Outline::of(&package, &checked, self.options.platform),
                );
            }
        }
        report.account.units = records.finish(&report.findings);
        report.has_catalog = package
            .catalogs
            .iter()
            .any(|catalog| catalog.template.is_none());
        for finding in &mut report.findings {
            finding.head = finding.bundle.is_empty() || package.is_head(&finding.bundle);
        }
        let waived_tests = folder.map(PackageFolder::waived_tests).unwrap_or_default();
        report.waive(|finding| {
            finding.is_intended
                || rules::pipeline::tests_of(finding.rule)
                    .any(|(_, test)| waived_tests.contains(&test))
        });
        report
    }
}

/// A version on disk that is only history is another run's concern. An image that this run set out
/// to pull, and could not, is this one's.
fn failures(
    candidates: &[&Candidate],
    roles: &Roles,
    folder: Option<&PackageFolder>,
) -> Vec<Failure> {
    let mut failures = Vec::new();
    for (candidate, role) in candidates.iter().zip(&roles.candidates) {
        if let Content::Failed(failure) = candidate.content
            && (*role == Role::Checked || candidate.listed_as.is_some())
        {
            failures.push(failure.clone());
        }
    }
    // Without it, the repository's policy would go unchecked in silence.
    if roles.has_checked()
        && let Some(config) = folder.and_then(|folder| folder.config.as_ref())
        && let Err(error) = config.ensure_readable()
    {
        failures.push(Failure::new(&config.path, error));
    }
    failures
}

/// Lowest version first.
fn subjects<'a>(candidates: &[&'a Candidate<'a>], roles: &Roles) -> Vec<Subject<'a>> {
    let mut subjects = Vec::new();
    for (at, candidate) in candidates.iter().enumerate() {
        if roles.candidates[at] == Role::Checked
            && let Some(operator) = candidate.operator()
        {
            subjects.push(Subject {
                at,
                operator,
                settings: &candidate.setup.settings,
            });
        }
    }
    subjects.sort_by_key(|subject| (&subject.operator.version, &subject.operator.input.source));
    subjects
}

fn judge_operator<'a>(
    subject: &Subject<'a>,
    previous: Option<&'a Operator<'a>>,
    package: &'a Package<'a>,
    rules: &RuleSet,
) -> Result<Judgement> {
    isolated(|| {
        let operator = subject.operator;
        if let Some(account) = subject.settings.account.as_deref()
            && account != "default"
        {
            let accounts = operator.accounts();
            ensure!(
                accounts.contains(&account),
                "it has no account `{account}`; it has {}",
                accounts.join(", ")
            );
        }
        Ok(rules::judge_operator(
            &Context::new(operator, previous, package, subject.settings),
            rules,
        ))
    })
}

/// The units whose share of the package's findings is not reported, since they are not checked.
fn hidden_sources<'p>(units: &Units<'p, '_>, roles: &Roles) -> HashSet<&'p str> {
    let package = units.package;
    // A changed `ci.yaml` or a removed version can break the graph at any version.
    let is_reshaped = roles.folder == Some(Role::Checked)
        && units
            .folder
            .is_some_and(|folder| folder.change == Change::Changed);
    let mut hidden = HashSet::new();
    if !is_reshaped {
        let sources = package
            .lineage
            .operators
            .iter()
            .map(|operator| operator.input.source.as_str());
        hidden.extend(sources.filter(|source| !package.checked.contains(source)));
    }
    for (catalog, role) in package.catalogs.iter().zip(&roles.catalogs) {
        if *role != Role::Checked && !(is_reshaped && catalog.template.is_some()) {
            hidden.insert(catalog.input.source.as_str());
        }
    }
    if let Some(folder) = package.folder
        && roles.folder != Some(Role::Checked)
        && !package.checked.contains(folder.source.as_str())
    {
        hidden.insert(folder.source.as_str());
    }
    hidden
}

/// Each version's findings come together, the worst first, and those of no version last.
fn collect(
    report: &mut Report,
    records: &mut Records,
    subjects: &[Subject],
    judgements: Vec<Result<Judgement>>,
    shared: Result<Judgement>,
    package: &Package,
    rules: &RuleSet,
) {
    let shared = shared
        .map_err(|error| {
            report.failures.push(Failure::new(
                package.folder.map_or(package.name, |folder| &folder.source),
                error,
            ))
        })
        .ok();
    let (findings, shared_record) = match shared {
        Some(shared) => (shared.findings, Some(shared.record)),
        None => (Vec::new(), None),
    };
    let mut by_source = findings
        .into_iter()
        .into_group_map_by(|finding| finding.source.clone());
    let enabled = rules.ids();
    for (subject, judgement) in subjects.iter().zip(judgements) {
        let source = &subject.operator.input.source;
        let mut findings = Vec::new();
        match judgement {
            Ok(judgement) => {
                findings = judgement.findings;
                records.add_run(subject.at, &enabled, subject.settings, judgement.record);
            }
            Err(error) => report.failures.push(Failure::new(source, error)),
        }
        findings.extend(by_source.remove(source).into_iter().flatten());
        report.findings.extend(worst_first(findings));
    }
    let others = by_source
        .into_iter()
        .sorted_by(|left, right| left.0.cmp(&right.0));
    report.findings.extend(worst_first(
        others.flat_map(|(_, findings)| findings).collect(),
    ));
    records.add_package_run(&enabled, shared_record);
}

fn worst_first(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}
