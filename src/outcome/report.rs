//! A scan's result.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use serde::Serialize;

use super::{Finding, Reason, Severity, baseline};
use crate::rules::Judgement;
use crate::text::inert;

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
        f.write_str(&inert(&format!(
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
    pub(crate) skipped: BTreeMap<(&'static str, Reason), usize>,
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
    pub outline: Option<super::outline::Outline>,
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
        for skip in judgement.record.skips {
            *self.skipped.entry((skip.rule, skip.reason)).or_default() += 1;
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
}
