//! The report for a terminal, in the manner of a compiler.

mod diagnostic;

use std::cmp::Reverse;
use std::io::{self, Write};

use annotate_snippets::{Group, Level, Renderer};
use itertools::Itertools;

use super::View;
use super::summary::Omission;
use crate::outcome::{Finding, Report, Safety, Severity};
use crate::text::{counted, inert, table};

/// Fixed, so that the report is the same in any terminal. It has room for an image with a digest.
const WIDTH: usize = 160;

pub fn write(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    let renderer = Renderer::styled().term_width(WIDTH);
    for fault in report.faults(view.least) {
        let rendered = renderer.render(&[diagnostic::of(&fault)]);
        for line in rendered.lines() {
            writeln!(out, "{}", line.trim_end())?;
        }
        writeln!(out)?;
    }
    for failure in &report.failures {
        let title = Level::ERROR.primary_title(failure.to_string());
        writeln!(out, "{}\n", renderer.render(&[Group::with_title(title)]))?;
    }
    summary(report, view, out)
}

fn summary(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    let sections = [
        ("Fixed since the baseline", fixed_rows(report, view)),
        ("Trials", trial_rows(report, view)),
        ("Findings by rule", rule_rows(report)),
        (
            "Could not be judged",
            omission_rows(&report.unjudged(), view),
        ),
        ("Passed over", omission_rows(&report.passed_over(), view)),
    ];
    for (title, rows) in sections {
        if !rows.is_empty() {
            writeln!(out, "{title}:\n{rows}")?;
        }
    }
    for hint in hints(report, view) {
        writeln!(out, "{hint}")?;
    }
    writeln!(out, "{}", report.headline())
}

fn fixed_rows(report: &Report, view: View) -> String {
    let rows = report.shown_fixed(view).map(|entry| {
        [
            format!("{:>7}", entry.severity.to_string()),
            entry.rule.clone(),
            format!("{}: {}", entry.bundle, entry.message),
        ]
    });
    table(&rows.collect_vec())
}

fn trial_rows(report: &Report, view: View) -> String {
    let mut text = String::new();
    for account in super::trials::accounts(report, view) {
        text += &format!("  - {}\n", inert(account.source));
        for line in account.lines {
            text += &format!("      {}\n", inert(&line));
        }
    }
    text
}

/// One package's findings can be taken in without a tally.
fn rule_rows(report: &Report) -> String {
    if report.account.packages().len() < 2 {
        return String::new();
    }
    let counts = report
        .findings
        .iter()
        .counts_by(|finding| (Reverse(finding.severity), finding.rule));
    let rows = counts
        .into_iter()
        .sorted()
        .map(|((Reverse(severity), rule), count)| {
            [format!("{count:>7}"), severity.to_string(), rule.to_owned()]
        });
    table(&rows.collect_vec())
}

fn omission_rows(omissions: &[Omission], view: View) -> String {
    let mut rows = Vec::new();
    for omission in omissions {
        rows.push([format!("{:>7}", omission.count), omission.reason.clone()]);
        if view.names_units {
            // The dash keeps a path from starting a line, where `::` is a command to a CI runner.
            rows.extend(
                omission
                    .sources
                    .iter()
                    .map(|source| [String::new(), format!("- {source}")]),
            );
        }
    }
    table(&rows)
}

fn hints(report: &Report, view: View) -> Vec<String> {
    let mut hints = Vec::from_iter(report.platforms());
    let notes = report.count(Severity::Note);
    if view.least > Severity::Note && notes > 0 {
        hints.push(format!("Pass --notes to see {}.", counted(notes, "note")));
    }
    if !view.names_units
        && (report.unjudged_total().is_some() || report.account.passed_over().next().is_some())
    {
        hints.push("Pass -v to see what was not judged, by name.".to_owned());
    }
    let fixes = report.findings.iter().filter_map(Finding::applicable_fix);
    let (safe, not_safe): (Vec<_>, Vec<_>) = fixes.partition(|fix| fix.safety == Safety::Safe);
    if !safe.is_empty() {
        hints.push(format!(
            "{} can be fixed with --fix.",
            counted(safe.len(), "finding")
        ));
    }
    if !not_safe.is_empty() {
        hints.push(format!(
            "{} can be fixed with --fix --unsafe-fixes, \
             which may widen RBAC, drop a digest or change a registry.",
            counted(not_safe.len(), "finding")
        ));
    }
    hints
}
