//! Judges the checked versions of one package, and the package itself.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::candidate::{Candidate, Content};
use super::plan::Group;
use super::read::PackageParts;
use super::records::Records;
use super::roles::{Roles, Units};
use super::run::Run;
use super::selection::Change;
use super::submissions;
use super::workers::{Work, isolated};
use crate::observed::Trials;
use crate::olm::PackageFolder;
use crate::operator::{Operator, Package};
use crate::outcome::outline::Outline;
use crate::outcome::{Failure, Finding, Report, Role};
use crate::rules::{self, Context, Judgement, Profile, RuleSet, Settings};

/// A candidate that is checked, and could be read.
struct Subject<'a> {
    /// Its place among the package's candidates.
    at: usize,
    operator: &'a Operator<'a>,
    settings: &'a Settings,
}

/// What the rules made of a package. An error is a rule's panic, or a bad setting.
struct Judgements {
    rules: RuleSet,
    /// One for each subject.
    of_subjects: Vec<Result<Judgement>>,
    of_package: Result<Judgement>,
}

impl Judgements {
    fn findings_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        let all = self.of_subjects.iter_mut().chain([&mut self.of_package]);
        all.flatten().flat_map(|judgement| &mut judgement.findings)
    }
}

impl<'r> Run<'r> {
    pub(super) fn judge_package<'a>(&self, parts: PackageParts<'a>, group: &Group) -> Report
    where
        'r: 'a,
    {
        let folder = parts.folder;
        let named = self.previous.for_package(parts.name, &parts.candidates);
        let operators = with_named_predecessors(&parts.candidates, &named);
        let mut package = Package::new(parts.name, folder, operators, parts.catalogs);
        package.missing = parts.missing;
        let units = Units {
            is_named_by_folder: parts.is_named_by_folder,
            candidates: &parts.candidates,
            parts: &parts.parts,
            folder: group.folder.as_ref(),
        };
        let roles = units.roles(&package, &self.options.selection);

        let mut report = Report {
            failures: failures(units.candidates, &roles, folder),
            ..Report::default()
        };
        let subjects = subjects(units.candidates, &roles);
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

        let mut records = Records::of(&package, &units, &roles);
        if roles.has_checked() {
            let hidden = hidden_sources(&package, &units, &roles);
            let rules = self.options.rules.for_package(package.folder);
            let tried = subjects.iter().map(|subject| {
                self.try_out(
                    subject.operator,
                    subject.settings,
                    &named,
                    &rules,
                    &mut report,
                )
            });
            let trials = tried.collect_vec();
            let mut judgements =
                self.run_rules(rules, &package, &subjects, &trials, &named, &hidden);
            let submitted = submissions::sources(&package, &units);
            for finding in judgements.findings_mut() {
                if self.options.submits_all || submitted.contains(finding.source.as_str()) {
                    finding.submit();
                }
            }
            let of_repository = Profile::distribution_of_inferred(&judgements.rules.profiles);
            collect(judgements, &package, &subjects, &mut report, &mut records);
            if self.options.keeps_outlines {
                let platform = self.setup.settings.platform.or(of_repository);
                let outline = Outline::of(&package, &checked, platform);
                report.outlines.insert(parts.name.to_owned(), outline);
            }
        }
        report.account.units = records.finish(&report.findings);
        finish(&mut report, &package);
        report
    }

    fn run_rules<'a>(
        &self,
        rules: RuleSet,
        package: &'a Package<'a>,
        subjects: &[Subject<'a>],
        trials: &'a [Option<Trials>],
        named: &[&'a Operator<'a>],
        hidden: &HashSet<&str>,
    ) -> Judgements {
        // With several of either, the versions say which follows which.
        let previous = match (named, subjects) {
            ([only], [_]) => Some(*only),
            _ => None,
        };
        let paired = subjects.iter().zip(trials).collect_vec();
        let of_subjects = self
            .workers
            .map(Work::Computing, &paired, |(subject, trials)| {
                judge_operator(subject, trials.as_ref(), previous, package, &rules)
            });
        let of_package = isolated(|| {
            let mut judgement = rules::judge_package(package, &rules, &self.setup.settings);
            judgement
                .findings
                .retain(|finding| !hidden.contains(finding.source.as_str()));
            Ok(judgement)
        });
        Judgements {
            rules,
            of_subjects,
            of_package,
        }
    }
}

/// The package's versions, and those of `--previous` that it does not have already.
fn with_named_predecessors<'a>(
    candidates: &[&'a Candidate<'a>],
    named: &[&'a Operator<'a>],
) -> Vec<&'a Operator<'a>> {
    let mut operators = candidates
        .iter()
        .filter_map(|candidate| candidate.operator())
        .collect_vec();
    let bundle_names: HashSet<&str> = operators
        .iter()
        .filter(|operator| operator.bundle().is_some())
        .map(|operator| operator.name)
        .collect();
    operators.extend(
        named
            .iter()
            .filter(|previous| !bundle_names.contains(previous.name)),
    );
    operators
}

/// Adds what only the whole package can tell of its findings: which are in heads, and which its
/// `ci.yaml` waives.
fn finish(report: &mut Report, package: &Package) {
    report.has_catalog = package
        .catalogs
        .iter()
        .any(|catalog| catalog.template.is_none());
    for finding in &mut report.findings {
        finding.head = finding.bundle.is_empty() || package.is_head(&finding.bundle);
    }
    let waived_tests = package
        .folder
        .map(PackageFolder::waived_tests)
        .unwrap_or_default();
    report.waive(|finding| {
        let mut tests = rules::pipeline::tests_of(finding.rule);
        finding.is_intended || tests.any(|(_, test)| waived_tests.contains(&test))
    });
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
    subjects.sort_by_key(|subject| (subject.operator.rank(), &subject.operator.input.source));
    subjects
}

fn judge_operator<'a>(
    subject: &Subject<'a>,
    trials: Option<&'a Trials>,
    previous: Option<&'a Operator<'a>>,
    package: &'a Package<'a>,
    rules: &'a RuleSet,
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
            &Context::new(
                operator,
                previous,
                package,
                subject.settings,
                &rules.profiles,
            )
            .with_trials(trials),
            rules,
        ))
    })
}

/// The units whose share of the package's findings is not reported, since they are not checked.
fn hidden_sources<'p>(package: &'p Package, units: &Units, roles: &Roles) -> HashSet<&'p str> {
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
    judgements: Judgements,
    package: &Package,
    subjects: &[Subject],
    report: &mut Report,
    records: &mut Records,
) {
    let mut by_source = HashMap::new();
    let mut package_record = None;
    match judgements.of_package {
        Ok(judgement) => {
            let findings = judgement.findings.into_iter();
            by_source = findings.into_group_map_by(|finding| finding.source.clone());
            package_record = Some(judgement.record);
        }
        Err(error) => {
            let source = package.folder.map_or(package.name, |folder| &folder.source);
            report.failures.push(Failure::new(source, error));
        }
    }
    let enabled = judgements.rules.ids();
    for (subject, judgement) in subjects.iter().zip(judgements.of_subjects) {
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
    records.add_package_run(&enabled, package_record);
}

fn worst_first(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}
