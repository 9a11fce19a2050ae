//! Shows a fault once, however many versions of a package have it.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::outcome::{Finding, Severity};

const MOST_EDITIONS_NAMED: usize = 8;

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
pub fn faults_of<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    least: Severity,
) -> Vec<Fault<'a>> {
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
