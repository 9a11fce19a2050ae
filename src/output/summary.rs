//! What every format says of a report as a whole.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Fault, View, faults_of};
use crate::outcome::baseline::Summary;
use crate::outcome::{EVERY_RULE, Finding, Report, Severity};
use crate::text::counted;

/// Past this many, the rules that share a reason are counted and not named.
const MOST_RULES_NAMED: usize = 3;

/// Something that was not checked, for one reason.
pub struct Omission<'a> {
    pub count: usize,
    pub reason: String,
    pub sources: Vec<&'a str>,
}

impl Report {
    pub(super) fn faults(&self, least: Severity) -> Vec<Fault<'_>> {
        faults_of(self.findings.iter(), least)
    }

    pub(super) fn shown(&self, view: View) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(move |finding| finding.severity >= view.least)
    }

    /// What went wrong with the run itself, as opposed to what it found.
    pub(super) fn problems(&self) -> Vec<String> {
        let failures = self.failures.iter().map(ToString::to_string);
        failures.chain(self.notices.iter().cloned()).collect()
    }

    pub(super) fn fixed(&self) -> &[Summary] {
        self.comparison
            .as_ref()
            .map_or(&[], |comparison| &comparison.fixed)
    }

    pub(super) fn removed(&self) -> &[Summary] {
        self.comparison
            .as_ref()
            .map_or(&[], |comparison| &comparison.removed)
    }

    pub(super) fn shown_fixed(&self, view: View) -> impl Iterator<Item = &Summary> {
        self.fixed()
            .iter()
            .filter(move |entry| entry.severity >= view.least)
    }

    /// What could not be judged. Rules that skip as often for the same reason share a line.
    pub(super) fn unjudged(&self) -> Vec<Omission<'_>> {
        let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for group in self.account.skipped() {
            by_reason
                .entry((group.reason, group.count))
                .or_default()
                .push(group);
        }
        let mut lines = Vec::new();
        for ((reason, count), groups) in by_reason {
            let rules = groups.iter().map(|group| group.rule).collect_vec();
            let reason = if rules == [EVERY_RULE] {
                reason.to_owned()
            } else if rules.len() > MOST_RULES_NAMED {
                format!("{reason} ({})", counted(rules.len(), "rule"))
            } else {
                format!("{reason} ({})", rules.join(", "))
            };
            let sources = groups
                .into_iter()
                .flat_map(|group| group.sources)
                .unique()
                .collect();
            lines.push(Omission {
                count,
                reason,
                sources,
            });
        }
        lines
    }

    /// What was passed over, by reason.
    pub(super) fn passed_over(&self) -> Vec<Omission<'_>> {
        let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (unit, reason) in self.account.passed_over() {
            by_reason
                .entry(reason.to_string())
                .or_default()
                .push(unit.source.as_str());
        }
        by_reason
            .into_iter()
            .map(|(reason, sources)| Omission {
                count: sources.len(),
                reason,
                sources: sources.into_iter().unique().collect(),
            })
            .collect()
    }

    /// Such as "2 bundles and 5 checks could not be judged"; `None` when all could.
    pub(super) fn unjudged_total(&self) -> Option<String> {
        let mut bundles = 0;
        let mut checks = 0;
        for unit in &self.account.units {
            if unit.run.is_some() {
                checks += unit.record.skips.len();
            } else if !unit.record.skips.is_empty() {
                bundles += 1;
            }
        }
        let amount = match (bundles, checks) {
            (0, 0) => return None,
            (_, 0) => counted(bundles, "bundle"),
            (0, _) => counted(checks, "check"),
            _ => format!(
                "{} and {}",
                counted(bundles, "bundle"),
                counted(checks, "check")
            ),
        };
        Some(format!("{amount} could not be judged"))
    }

    /// Such as "Judged for OpenShift."; `None` if no operator was checked.
    pub(super) fn platforms(&self) -> Option<String> {
        let units = self.account.units.iter();
        let counts = units.filter_map(|unit| unit.record.platform).counts();
        let mut parts = Vec::new();
        for (platform, &count) in counts.iter().sorted() {
            parts.push(if counts.len() == 1 {
                platform.to_string()
            } else {
                format!("{platform} ({})", counted(count, "bundle"))
            });
        }
        (!parts.is_empty()).then(|| format!("Judged for {}.", parts.join(" and ")))
    }

    /// The headline, and then the platforms.
    pub(super) fn long_headline(&self) -> String {
        itertools::chain([self.headline()], self.platforms()).join(" ")
    }

    pub(super) fn headline(&self) -> String {
        let found = [Severity::Error, Severity::Warning, Severity::Note]
            .map(|severity| counted(self.count(severity), &severity.to_string()));
        let mut parts = vec![found.join(", ")];
        for (count, what) in [
            (self.waived.len(), "waived"),
            (self.known.len(), "in the baseline"),
            (self.fixed().len(), "fixed"),
            (self.removed().len(), "removed with their bundles"),
            (self.failures.len(), "could not be checked"),
        ] {
            if count > 0 {
                parts.push(format!("{count} {what}"));
            }
        }
        parts.extend(self.unjudged_total());
        format!(
            "Checked {} of {}: {}.",
            counted(self.account.operator_count(), "bundle"),
            counted(self.account.packages().len(), "package"),
            parts.join("; ")
        )
    }
}
