//! The findings that were there before, so that a run fails only on what is new.

mod entry;
mod fate;
mod file;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::{Finding, Report};
use crate::discover::Place;
use fate::{Fate, Fates};

pub use entry::{Entry, Summary};

pub struct Baseline {
    entries: Vec<Entry>,
    /// The folder that its file is in.
    folder: Place,
}

/// The entries that a scan did not find again.
pub struct Comparison {
    /// Their rule has judged their unit.
    pub fixed: Vec<Summary>,
    /// Their unit is gone.
    pub removed: Vec<Summary>,
    /// The scan had no way to tell.
    unseen: Vec<Entry>,
}

impl Baseline {
    /// Sets the known findings aside, and says what became of the other entries.
    pub fn apply(&self, report: &mut Report) {
        let by_fingerprint = self
            .entries
            .iter()
            .into_group_map_by(|entry| entry.summary.fingerprint.as_str());
        report.comparison = Some(self.compare(report));
        report.known = report
            .findings
            .extract_if(.., |finding| is_known(finding, &by_fingerprint))
            .collect();
    }

    fn compare(&self, report: &Report) -> Comparison {
        let findings = report
            .findings
            .iter()
            .chain(&report.known)
            .chain(&report.waived);
        let findings = findings.flat_map(Finding::unfolded);
        let found: HashSet<_> = findings.flat_map(entry::fingerprints).collect();
        let fates = Fates::new(&report.account, &self.folder);
        let mut comparison = Comparison {
            fixed: Vec::new(),
            removed: Vec::new(),
            unseen: Vec::new(),
        };
        for entry in self
            .entries
            .iter()
            .filter(|entry| !found.contains(&entry.summary.fingerprint))
        {
            match fates.of(entry) {
                Fate::Fixed => comparison.fixed.push(entry.summary.clone()),
                Fate::Removed => comparison.removed.push(entry.summary.clone()),
                Fate::Unseen => comparison.unseen.push(entry.clone()),
            }
        }
        comparison.fixed.sort();
        comparison.removed.sort();
        comparison
    }

    /// Writes the report's findings, and the entries that the scan had no way to see: those of the
    /// baseline that it was compared with, and of the one at `path`. Returns how many there are.
    pub fn update(path: &Path, report: &Report) -> Result<usize> {
        let places = fate::places_by_source(&report.account);
        let findings = report.findings.iter().chain(&report.known);
        let mut entries = findings
            .flat_map(Finding::unfolded)
            .map(|finding| Entry::of(finding, places.get(finding.source.as_str()).copied()))
            .collect_vec();
        if let Some(earlier) = Self::read_to_replace(path, report)? {
            entries.extend(earlier.compare(report).unseen);
        }
        if let Some(comparison) = &report.comparison {
            entries.extend(comparison.unseen.iter().cloned());
        }
        let entries = entry::merge(entries);
        file::write(path, &entries)?;
        Ok(entries.len())
    }
}

fn is_known(finding: &Finding, by_fingerprint: &HashMap<&str, Vec<&Entry>>) -> bool {
    entry::fingerprints(finding)
        .iter()
        .filter_map(|fingerprint| by_fingerprint.get(fingerprint.as_str()))
        .flatten()
        .any(|entry| entry.hides(finding))
}
