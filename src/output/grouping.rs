//! Shows a fault once, however many versions of a package have it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use crate::outcome::{Finding, Severity};

/// As many as fit on one line of a terminal.
const MOST_EDITIONS_NAMED: usize = 8;

/// One fault, in each version of a package that has it.
pub(crate) struct Fault<'a> {
    /// Oldest first, and never empty.
    pub findings: Vec<&'a Finding>,
}

/// What the findings of one fault share. Faults are sorted by it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness<'a> {
    package: &'a str,
    severity: Reverse<Severity>,
    rule: &'a str,
    key: &'a str,
    /// How many such findings came before it in its own bundle. Each of those is a fault of its
    /// own.
    repeat: usize,
}

impl<'a> Fault<'a> {
    pub fn newest(&self) -> &'a Finding {
        self.findings[self.findings.len() - 1]
    }

    /// The older versions that have it, newest first.
    pub fn also_in(&self) -> String {
        let older = &self.findings[..self.findings.len() - 1];
        let named = older
            .iter()
            .rev()
            .take(MOST_EDITIONS_NAMED)
            .map(|finding| finding.edition())
            .join(", ");
        if older.len() > MOST_EDITIONS_NAMED {
            format!("{named} and {} more", older.len() - MOST_EDITIONS_NAMED)
        } else {
            named
        }
    }

    fn is_in_a_head(&self) -> bool {
        self.findings.iter().any(|finding| finding.head)
    }
}

/// The findings from `least` up, grouped across versions. Those in channel heads come first, and
/// the rest of the order is by package and severity.
pub fn faults_of<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    least: Severity,
) -> Vec<Fault<'a>> {
    let shown = findings.filter(|finding| finding.severity >= least);
    let mut groups: BTreeMap<Likeness, Vec<&Finding>> = BTreeMap::new();
    for (_, of_bundle) in &shown.chunk_by(|finding| (&finding.source, &finding.bundle)) {
        let mut times_seen: BTreeMap<Likeness, usize> = BTreeMap::new();
        for finding in of_bundle {
            let mut likeness = Likeness {
                package: &finding.package,
                severity: Reverse(finding.severity),
                rule: finding.rule,
                key: &finding.key,
                repeat: 0,
            };
            let times = times_seen.entry(likeness).or_default();
            likeness.repeat = *times;
            *times += 1;
            groups.entry(likeness).or_default().push(finding);
        }
    }
    let mut faults = groups
        .into_values()
        .map(|findings| Fault { findings })
        .collect_vec();
    faults.sort_by_key(|fault| Reverse(fault.is_in_a_head()));
    faults
}
