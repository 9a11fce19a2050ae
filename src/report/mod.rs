//! A scan's result, and the formats that it is written in.

pub(crate) mod changes;
pub(crate) mod explanation;
mod format;
mod github;
mod html;
mod json;
mod junit;
mod markdown;
pub(crate) mod outline;
mod peers;
pub(crate) mod plain;
pub(crate) mod rule_docs;
mod sarif;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;

pub(crate) use format::{Format, View};
use itertools::Itertools;
use plain::counted;
use serde::Serialize;

use crate::baseline;
use crate::finding::{Finding, Severity};
use crate::rules::Judgement;

const MOST_EDITIONS_NAMED: usize = 8;

/// Something that could not be read, and so was not checked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// The target or bundle.
    pub source: String,
    /// The cause.
    pub message: String,
}

impl Failure {
    pub(crate) fn new(source: impl Display, cause: impl Display) -> Self {
        let (source, message) = (source.to_string(), format!("{cause:#}"));
        // A cause that starts with `SOURCE:LINE` would name the file twice.
        let place = message
            .strip_prefix(&format!("{source}:"))
            .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        Self {
            message: place
                .map(|place| format!("line {place}"))
                .unwrap_or(message),
            source,
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&plain::inert(&format!(
            "could not check {}: {}",
            self.source, self.message
        )))
    }
}

/// The result of a [`Scan`](crate::Scan).
#[derive(Default)]
#[non_exhaustive]
pub struct Report {
    /// Every finding, bundle by bundle.
    pub findings: Vec<Finding>,
    /// What could not be read. A report with failures is not a clean one.
    pub failures: Vec<Failure>,
    pub(crate) bundles: usize,
    pub(crate) packages: BTreeMap<String, Scope>,
    pub(crate) has_catalog: bool,
    /// Counts by rule and reason.
    pub(crate) skipped: BTreeMap<(&'static str, &'static str), usize>,
    /// The fingerprints of the findings that were waived.
    pub(crate) waived: Vec<String>,
    /// The findings that the baseline has.
    pub(crate) known: Vec<Finding>,
    /// With a baseline, its entries that are gone.
    pub(crate) fixed: Option<Vec<baseline::Entry>>,
    /// What is amiss in the config.
    pub(crate) notices: Vec<String>,
}

/// How much of a package a scan has judged.
#[derive(Default)]
pub(crate) struct Scope {
    pub bundles: BTreeSet<String>,
    /// Those of them that were judged only by what a catalog keeps.
    pub listings: BTreeSet<String>,
    pub catalogs: BTreeSet<String>,
    pub rules: Vec<&'static str>,
    /// Every version at hand was judged, so one that is not among `bundles` is gone.
    pub is_whole: bool,
    pub outline: Option<outline::Outline>,
}

/// One fault, in each version of a package that has it, oldest first.
pub(crate) struct Fault<'a>(pub Vec<&'a Finding>);

impl<'a> Fault<'a> {
    pub fn newest(&self) -> &'a Finding {
        self.0[self.0.len() - 1]
    }

    pub fn also_in(&self) -> String {
        let older = self.0.iter().rev().skip(1);
        let named = older
            .clone()
            .take(MOST_EDITIONS_NAMED)
            .map(|finding| finding.edition())
            .join(", ");
        if older.len() > MOST_EDITIONS_NAMED {
            format!("{named} and {} more", older.len() - MOST_EDITIONS_NAMED)
        } else {
            named
        }
    }
}

/// The findings from `least` up, grouped across versions: those in channel heads first, then by package and severity.
fn faults_of<'a>(findings: impl Iterator<Item = &'a Finding>, least: Severity) -> Vec<Fault<'a>> {
    let mut faults: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (_, of_bundle) in &findings
        .filter(|finding| finding.severity >= least)
        .chunk_by(|finding| (&finding.source, &finding.bundle))
    {
        let mut seen: BTreeMap<_, usize> = BTreeMap::new();
        for finding in of_bundle {
            let key = (
                &finding.package,
                std::cmp::Reverse(finding.severity),
                finding.rule,
                &finding.key,
            );
            let repeats = seen.entry(key).or_default();
            faults.entry((key, *repeats)).or_default().push(finding);
            *repeats += 1;
        }
    }
    faults
        .into_values()
        .sorted_by_key(|findings| !findings.iter().any(|finding| finding.head))
        .map(Fault)
        .collect()
}

/// A path as a code host wants it: from the working folder, with no `./`.
fn from_here(path: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    Path::new(path)
        .strip_prefix(&here)
        .map_or(path.trim_start_matches("./").to_owned(), |below| {
            below
                .display()
                .to_string()
                .trim_start_matches("./")
                .to_owned()
        })
}

impl Report {
    pub(crate) fn new(failures: Vec<Failure>) -> Self {
        Self {
            failures,
            ..Self::default()
        }
    }

    pub(crate) fn add(&mut self, mut judgement: Judgement) {
        judgement
            .findings
            .sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        self.findings.extend(judgement.findings);
        for skip in judgement.skips {
            *self.skipped.entry(skip).or_default() += 1;
        }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.failures.extend(other.failures);
        self.waived.extend(other.waived);
        self.bundles += other.bundles;
        self.has_catalog |= other.has_catalog;
        for (skip, count) in other.skipped {
            *self.skipped.entry(skip).or_default() += count;
        }
        for (name, mut scope) in other.packages {
            if let Some(namesake) = self.packages.remove(&name) {
                scope.bundles.extend(namesake.bundles);
                scope.listings.extend(namesake.listings);
                scope.catalogs.extend(namesake.catalogs);
                scope.is_whole &= namesake.is_whole;
            }
            self.packages.insert(name, scope);
        }
    }

    pub(crate) fn suppress(&mut self, is_waived: impl Fn(&Finding) -> bool) {
        self.waived.extend(
            self.findings
                .extract_if(.., |finding| is_waived(finding))
                .map(|finding| finding.fingerprint),
        );
    }

    pub(crate) fn suppressed(&self) -> usize {
        self.waived.len() + self.known.len()
    }

    /// Whether this scan would have found the entry again, were it still true.
    pub(crate) fn covers(&self, entry: &baseline::Entry) -> bool {
        self.packages.get(&entry.package).is_some_and(|scope| {
            let is_seen = match entry.catalog.as_str() {
                "" => {
                    scope.bundles.contains(&entry.bundle)
                        || scope.is_whole && self.failures.is_empty()
                }
                catalog => scope.catalogs.contains(catalog),
            };
            is_seen
                && !scope.listings.contains(&entry.bundle)
                && scope.rules.contains(&entry.rule.as_str())
        })
    }

    /// How many findings have exactly this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    fn faults(&self, least: Severity) -> Vec<Fault<'_>> {
        faults_of(self.findings.iter(), least)
    }

    fn shown(&self, view: View) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(move |finding| finding.severity >= view.least)
    }

    fn shown_fixed(&self, view: View) -> impl Iterator<Item = &baseline::Entry> {
        self.fixed
            .iter()
            .flatten()
            .filter(move |entry| entry.severity >= view.least)
    }

    fn skipped_by_reason(&self) -> Vec<(usize, String)> {
        let by_reason = self
            .skipped
            .iter()
            .map(|(&(rule, reason), &count)| ((reason, count), rule))
            .into_group_map();
        let lines =
            by_reason
                .into_iter()
                .sorted()
                .map(|((reason, count), rules)| match rules[..] {
                    ["*"] => (count, reason.to_owned()),
                    [_, _, _, _, ..] => (
                        count,
                        format!("{reason} ({})", counted(rules.len(), "rule")),
                    ),
                    _ => (count, format!("{reason} ({})", rules.join(", "))),
                });
        lines.collect()
    }

    fn headline(&self) -> String {
        let found = [Severity::Error, Severity::Warning, Severity::Note]
            .map(|severity| counted(self.count(severity), &severity.to_string()));
        let more = [
            (self.waived.len(), "waived"),
            (self.known.len(), "in the baseline"),
            (self.fixed.as_ref().map_or(0, Vec::len), "fixed"),
            (self.failures.len(), "could not be checked"),
        ];
        let more = more
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("; {count} {what}"))
            .join("");
        format!(
            "Checked {} of {}: {}{more}.",
            counted(self.bundles, "bundle"),
            counted(self.packages.len(), "package"),
            found.join(", ")
        )
    }
}
