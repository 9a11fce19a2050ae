//! A scan's result, and the formats that it is written in.

pub(crate) mod changes;
pub(crate) mod explanation;
mod json;
pub(crate) mod plain;
pub(crate) mod rule_docs;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;

use crate::finding::{Finding, Severity};
use crate::rules::Judgement;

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
        Self { source: source.to_string(), message: format!("{cause:#}") }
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
    pub(crate) suppressed: usize,
    pub(crate) has_catalog: bool,
    pub(crate) packages: BTreeSet<String>,
    /// Counts by rule and reason.
    pub(crate) skipped: BTreeMap<(&'static str, &'static str), usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

/// One fault, in each version of a package that has it, oldest first.
pub(crate) struct Fault<'a>(pub Vec<&'a Finding>);

impl<'a> Fault<'a> {
    pub fn newest(&self) -> &'a Finding {
        self.0[self.0.len() - 1]
    }

    pub fn is_in_head(&self) -> bool {
        self.0.iter().any(|finding| finding.head)
    }
}

impl Report {
    pub(crate) fn new(failures: Vec<Failure>) -> Self {
        Self { failures, ..Self::default() }
    }

    pub(crate) fn add(&mut self, package: &str, mut judgement: Judgement) {
        self.packages.insert(package.to_owned());
        judgement.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        self.findings.extend(judgement.findings);
        for skip in judgement.skips {
            *self.skipped.entry(skip).or_default() += 1;
        }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.failures.extend(other.failures);
        self.packages.extend(other.packages);
        self.bundles += other.bundles;
        self.has_catalog |= other.has_catalog;
        self.suppressed += other.suppressed;
        for (skip, count) in other.skipped {
            *self.skipped.entry(skip).or_default() += count;
        }
    }

    pub(crate) fn suppress(&mut self, mut is_waived: impl FnMut(&Finding) -> bool) {
        let before = self.findings.len();
        self.findings.retain(|finding| !is_waived(finding));
        self.suppressed += before - self.findings.len();
    }

    /// How many findings have exactly this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// The findings from `least` up, grouped across versions: those in channel heads first, then by package and severity.
    pub(crate) fn faults(&self, least: Severity) -> Vec<Fault<'_>> {
        let mut faults: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let shown = self.findings.iter().filter(|finding| finding.severity >= least);
        for (_, of_bundle) in &shown.chunk_by(|finding| &finding.source) {
            let mut seen: BTreeMap<_, usize> = BTreeMap::new();
            for finding in of_bundle {
                let key = (&finding.package, std::cmp::Reverse(finding.severity), finding.rule, &finding.subject);
                let repeats = seen.entry(key).or_default();
                faults.entry((key, *repeats)).or_default().push(finding);
                *repeats += 1;
            }
        }
        faults.into_values().map(Fault).sorted_by_key(|fault| !fault.is_in_head()).collect()
    }

    /// `least` is the lowest severity that the formats for people show in full.
    pub(crate) fn write(&self, format: Format, least: Severity, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => text::write(self, least, out),
            Format::Json => json::write(self, out),
        }
    }
}
