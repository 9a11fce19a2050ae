//! What a baseline keeps of one finding.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::discover::Place;
use crate::outcome::{Evidence, Finding, Severity, fingerprint};

/// A part is compared only with the few others of its own finding, so 32 bits are plenty.
const PART_HEX_DIGITS: usize = 8;

/// The fingerprint identifies the finding. The rest is for the reviewer, and for saying what was
/// fixed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Summary {
    pub package: String,
    pub bundle: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub catalog: String,
    pub rule: String,
    pub severity: Severity,
    pub fingerprint: String,
    pub message: String,
}

#[derive(Clone)]
pub struct Entry {
    pub summary: Summary,
    /// Where its unit was. The first release did not record this.
    pub place: Option<Place>,
    /// Hashes of what the finding stood for. With none, as from the first release, it hides the
    /// finding however that grows.
    pub parts: BTreeSet<String>,
    pub rests_on: Vec<Evidence>,
}

impl Entry {
    pub fn of(finding: &Finding, place: Option<&Place>) -> Self {
        let summary = Summary {
            package: finding.package.clone(),
            bundle: finding.bundle.clone(),
            catalog: finding.catalog.clone(),
            rule: finding.rule.into(),
            // So that what a sweep accepts stays accepted when its bundle is named.
            severity: finding
                .severity
                .max(finding.if_submitted.unwrap_or(Severity::Note)),
            fingerprint: finding.fingerprint.clone(),
            message: finding.message.clone(),
        };
        Self {
            summary,
            place: place.cloned(),
            parts: parts(finding),
            rests_on: finding.rests_on.iter().copied().sorted().collect(),
        }
    }

    /// A finding that has grown, in severity or in what it stands for, is new.
    pub fn hides(&self, finding: &Finding) -> bool {
        finding.severity <= self.summary.severity
            && (self.parts.is_empty() || parts(finding).is_subset(&self.parts))
    }
}

/// Every fingerprint that a baseline may have for a finding.
pub fn fingerprints(finding: &Finding) -> Vec<String> {
    let others = finding
        .other_catalog_labels
        .iter()
        .map(|label| fingerprint::in_catalog(finding, label));
    others.chain([finding.fingerprint.clone()]).collect()
}

fn parts(finding: &Finding) -> BTreeSet<String> {
    let modes = finding.modes.iter().map(|mode| mode.name().to_owned());
    let missing = finding.missing.iter().map(|permission| {
        format!(
            "{} {} {} {}",
            permission.verb, permission.group, permission.resource, permission.name
        )
    });
    let parts = finding.parts.iter().cloned().chain(modes).chain(missing);
    parts
        .map(|part| blake3::hash(part.as_bytes()).to_hex()[..PART_HEX_DIGITS].to_owned())
        .collect()
}

/// One entry for each fingerprint, in order. Two copies of a bundle give the same one, and the
/// entry must hide both.
pub fn merge(entries: Vec<Entry>) -> Vec<Entry> {
    let mut by_fingerprint: BTreeMap<String, Entry> = BTreeMap::new();
    for entry in entries {
        match by_fingerprint.get_mut(&entry.summary.fingerprint) {
            Some(first) => {
                first.summary.severity = first.summary.severity.max(entry.summary.severity);
                first.parts.extend(entry.parts);
            }
            None => {
                by_fingerprint.insert(entry.summary.fingerprint.clone(), entry);
            }
        }
    }
    by_fingerprint
        .into_values()
        .sorted_by(|left, right| left.summary.cmp(&right.summary))
        .collect()
}
