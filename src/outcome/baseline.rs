//! The findings that were there before, so that a run fails only on what is new.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Finding, Report, Severity};
use crate::yaml::File;

const VERSION: u32 = 1;

/// The fingerprint identifies the finding. The rest is for the reviewer, and for saying what was fixed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    pub package: String,
    pub bundle: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub catalog: String,
    pub rule: String,
    pub severity: Severity,
    pub fingerprint: String,
    pub message: String,
}

impl From<&Finding> for Entry {
    fn from(finding: &Finding) -> Self {
        Self {
            package: finding.package.clone(),
            bundle: finding.bundle.clone(),
            catalog: finding.catalog.clone(),
            rule: finding.rule.into(),
            severity: finding.severity,
            fingerprint: finding.fingerprint.clone(),
            message: finding.message.clone(),
        }
    }
}

#[derive(Default, Deserialize)]
pub struct Baseline {
    findings: Vec<Entry>,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let file = File::new(String::new(), &std::fs::read(path)?);
            let Header { version } = serde_json::from_str(file.text())?;
            ensure!(
                version == VERSION,
                "it is of version {version}, and this olmscan reads version {VERSION}; upgrade it"
            );
            Ok(serde_json::from_str(file.text())?)
        };
        read().with_context(|| format!("the baseline {}", path.display()))
    }

    /// The report's findings, and the entries of `earlier` that the scan had no way to see.
    pub fn of(report: &Report, earlier: Self) -> Self {
        let unseen = earlier
            .findings
            .into_iter()
            .filter(|entry| !report.covers(entry));
        let findings = report
            .findings
            .iter()
            .chain(&report.known)
            .map(Entry::from)
            .chain(unseen);
        Self {
            findings: findings
                .unique_by(|entry| entry.fingerprint.clone())
                .sorted()
                .collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.findings.len()
    }

    /// One finding to a line, so that a change reads well in a diff.
    pub fn write(&self, path: &Path) -> Result<()> {
        let lines = self
            .findings
            .iter()
            .map(|entry| serde_json::to_string(entry).map(|line| format!("\n{line}")));
        let text = format!(
            "{{\"version\": {VERSION}, \"findings\": [{}\n]}}\n",
            lines.collect::<Result<Vec<_>, _>>()?.join(",")
        );
        crate::system::atomic::replace(path, |mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Sets the known findings aside, and lists those that are gone. One that has grown more severe is new.
    pub fn apply(&self, report: &mut Report) {
        let mut unmet: HashMap<_, _> = self
            .findings
            .iter()
            .map(|entry| (entry.fingerprint.as_str(), entry))
            .collect();
        let recorded: HashMap<_, _> = unmet
            .iter()
            .map(|(fingerprint, entry)| (*fingerprint, entry.severity))
            .collect();
        for fingerprint in report
            .findings
            .iter()
            .map(|finding| &finding.fingerprint)
            .chain(&report.waived)
        {
            unmet.remove(fingerprint.as_str());
        }
        let is_known = |finding: &mut Finding| {
            recorded
                .get(finding.fingerprint.as_str())
                .is_some_and(|&severity| finding.severity <= severity)
        };
        report.known = report.findings.extract_if(.., is_known).collect();
        report.fixed = Some(
            unmet
                .into_values()
                .filter(|entry| report.covers(entry))
                .cloned()
                .sorted()
                .collect(),
        );
    }
}
