//! GitHub's workflow commands, which become annotations on a pull request.

use std::cmp::Reverse;
use std::io::{self, Write};

use itertools::Itertools;

use super::{View, from_here};
use crate::outcome::{Finding, Report, Severity};
use crate::text::inert;

pub fn write(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    // GitHub shows only the first few of each step, so the worst go first.
    let shown = report.shown(view);
    for finding in shown.sorted_by_key(|finding| Reverse(finding.severity)) {
        writeln!(out, "{}", annotation(finding))?;
    }
    for failure in &report.failures {
        writeln!(out, "::error title=olmscan::{}", data(&failure.to_string()))?;
    }
    for notice in &report.notices {
        writeln!(out, "::warning title=olmscan::{}", data(notice))?;
    }
    // One annotation for all of them, since GitHub shows only ten of a kind.
    if let Some(mut text) = report.unjudged_total() {
        for omission in report.unjudged() {
            text += &format!("\n{}: {}", omission.count, inert(&omission.reason));
        }
        writeln!(out, "::notice title=olmscan::{}", data(&text))?;
    }
    writeln!(out, "{}", report.long_headline())
}

fn annotation(finding: &Finding) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let at = &finding.location;
    format!(
        "::{command} file={},line={},col={},title={}::{}",
        property(&from_here(&at.path)),
        at.line,
        at.column,
        property(finding.rule),
        data(&finding.in_full())
    )
}

/// Escapes the text after a command's second `::`.
fn data(text: &str) -> String {
    text.lines()
        .map(|line| inert(line).replace('%', "%25"))
        .join("%0A")
}

/// Escapes the value of a command's `name=value`.
fn property(text: &str) -> String {
    data(&inert(text)).replace(':', "%3A").replace(',', "%2C")
}
