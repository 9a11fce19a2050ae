//! GitHub's workflow commands, which become annotations on a pull request.

use std::io::{self, Write};

use itertools::Itertools;

use super::View;
use crate::outcome::{Report, Severity};
use crate::text::inert;

fn data(text: &str) -> String {
    text.lines()
        .map(|line| inert(line).replace('%', "%25"))
        .join("%0A")
}

fn property(text: &str) -> String {
    data(&inert(text)).replace(':', "%3A").replace(',', "%2C")
}

pub fn write(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    // GitHub shows only the first few of each step, so the worst go first.
    for finding in report
        .shown(view)
        .sorted_by_key(|finding| std::cmp::Reverse(finding.severity))
    {
        let command = if finding.severity == Severity::Note {
            "notice".into()
        } else {
            finding.severity.to_string()
        };
        let (at, title) = (&finding.location, property(finding.rule));
        let file = property(&super::from_here(&at.path));
        writeln!(
            out,
            "::{command} file={file},line={},col={},title={title}::{}",
            at.line,
            at.column,
            data(&finding.in_full())
        )?;
    }
    for failure in &report.failures {
        writeln!(out, "::error title=olmscan::{}", data(&failure.to_string()))?;
    }
    for notice in &report.notices {
        writeln!(out, "::warning title=olmscan::{}", data(notice))?;
    }
    // One annotation for all of them, since GitHub shows only ten of a kind.
    if let Some(total) = report.unjudged_total() {
        let reasons = report
            .unjudged()
            .iter()
            .map(|omission| format!("{}: {}", omission.count, inert(&omission.reason)))
            .join("\n");
        writeln!(
            out,
            "::notice title=olmscan::{}",
            data(&format!("{total}\n{reasons}"))
        )?;
    }
    writeln!(out, "{}", report.headline())
}
