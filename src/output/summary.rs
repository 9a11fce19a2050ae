//! What every format says of a report as a whole.

use itertools::Itertools;

use super::{Fault, View, faults_of};
use crate::outcome::{Finding, Report, Severity, baseline};
use crate::text::counted;

impl Report {
    pub(super) fn faults(&self, least: Severity) -> Vec<Fault<'_>> {
        faults_of(self.findings.iter(), least)
    }

    pub(super) fn shown(&self, view: View) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(move |finding| finding.severity >= view.least)
    }

    pub(super) fn shown_fixed(&self, view: View) -> impl Iterator<Item = &baseline::Entry> {
        self.fixed
            .iter()
            .flatten()
            .filter(move |entry| entry.severity >= view.least)
    }

    pub(super) fn skipped_by_reason(&self) -> Vec<(usize, String)> {
        let by_reason = self
            .skipped
            .iter()
            .map(|((rule, reason), &count)| ((reason.as_ref(), count), *rule))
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

    pub(super) fn headline(&self) -> String {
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
