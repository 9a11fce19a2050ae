//! A scan's result.

use std::collections::BTreeMap;
use std::path::Path;

use super::baseline::{Baseline, Comparison};
use super::outline::Outline;
use super::{Account, Failure, Finding, Severity, TrialRecord};

/// The result of a [`Scan`](crate::Scan).
#[derive(Default)]
#[non_exhaustive]
pub struct Report {
    /// Every finding, bundle by bundle, less those that are waived or in the baseline.
    pub findings: Vec<Finding>,
    /// What could not be read. A report with failures is not a clean one.
    pub failures: Vec<Failure>,
    pub(crate) account: Account,
    /// A rendered catalog was read, so the graphs are those that clusters follow.
    pub(crate) has_catalog: bool,
    /// By package, if they were asked for.
    pub(crate) outlines: BTreeMap<String, Outline>,
    pub(crate) trials: Vec<TrialRecord>,
    pub(crate) waived: Vec<Finding>,
    /// The findings that the baseline has.
    pub(crate) known: Vec<Finding>,
    /// With a baseline, what became of its entries.
    pub(crate) comparison: Option<Comparison>,
    /// What the user should hear of, though it fails nothing.
    pub(crate) notices: Vec<String>,
}

impl Report {
    pub(crate) fn failed(failure: Failure) -> Self {
        Self {
            failures: vec![failure],
            ..Self::default()
        }
    }

    /// Adds the report of other units.
    pub(crate) fn append(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.failures.extend(other.failures);
        self.account.units.extend(other.account.units);
        self.has_catalog |= other.has_catalog;
        self.outlines.extend(other.outlines);
        self.trials.extend(other.trials);
        self.waived.extend(other.waived);
    }

    pub(crate) fn waive(&mut self, is_waived: impl Fn(&Finding) -> bool) {
        self.waived
            .extend(self.findings.extract_if(.., |finding| is_waived(finding)));
    }

    /// Makes one finding of those that have one cause.
    pub(crate) fn fold(&mut self) {
        self.findings = super::fold::fold(std::mem::take(&mut self.findings));
    }

    pub(crate) fn suppressed(&self) -> usize {
        self.waived.len() + self.known.len()
    }

    /// How many findings have exactly this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    /// Writes every finding to a baseline, and returns how many entries that has.
    ///
    /// The entries of an earlier baseline at `path` stay, where this scan did not judge them.
    pub fn write_baseline(&self, path: impl AsRef<Path>) -> Result<usize, Failure> {
        let path = path.as_ref();
        Baseline::update(path, self).map_err(|error| Failure::new(path.display(), error))
    }
}
