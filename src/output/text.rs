//! The report for a terminal, in the manner of a compiler.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use itertools::Itertools;

use super::summary::Omission;
use super::{Fault, View};
use crate::outcome::{Finding, Location, Report, Safety, Severity};
use crate::text::{counted, inert, table};

pub fn write(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    let renderer = Renderer::styled().term_width(160);
    for fault in report.faults(view.least) {
        writeln!(
            out,
            "{}\n",
            renderer
                .render(&[diagnostic(&fault)])
                .lines()
                .map(str::trim_end)
                .join("\n")
        )?;
    }
    for failure in &report.failures {
        let title = Level::ERROR.primary_title(failure.to_string());
        writeln!(out, "{}\n", renderer.render(&[Group::with_title(title)]))?;
    }
    summary(report, view, out)
}

fn diagnostic(fault: &Fault) -> Group<'static> {
    let finding = fault.newest();
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(
        level
            .primary_title(inert(&finding.message))
            .id(finding.rule),
    );
    let related = finding
        .related
        .iter()
        .map(|related| (&related.location, AnnotationKind::Context, &related.message));
    let mut marks = std::iter::once((&finding.location, AnnotationKind::Primary, &finding.label))
        .chain(related)
        .collect_vec();
    while let Some((first, ..)) = marks.first().copied() {
        let mut lines = HashSet::new();
        let together = marks.extract_if(.., |(at, ..)| {
            at.path == first.path && lines.insert(at.line)
        });
        group = group.element(excerpt(together.collect()));
    }
    let notes = [
        ("modes", finding.modes.iter().join(", ")),
        ("effect", finding.inert_effect()),
        ("also in", inert(&fault.also_in())),
    ];
    let notes = notes.into_iter().filter(|(_, text)| !text.is_empty());
    group
        .elements(notes.map(|(name, text)| Level::NOTE.with_name(name).message(text)))
        .element(Level::HELP.message(finding.help.lines().map(inert).join("\n")))
}

/// Marks on different lines of one file. The lines between them are left blank, for the renderer to fold.
fn excerpt(mut marks: Vec<(&Location, AnnotationKind, &String)>) -> Element<'static> {
    marks.sort_by_key(|(at, ..)| at.line);
    let first = marks[0].0;
    if marks.iter().all(|(at, ..)| at.excerpt.text.is_empty()) {
        return Origin::path(inert(&first.path)).into();
    }
    let (mut source, mut line, mut annotations) = (String::new(), first.line, Vec::new());
    for (at, kind, label) in marks {
        let (text, marked) = (&at.excerpt.text, &at.excerpt.marked);
        let [before, inside, after] = [
            &text[..marked.start],
            &text[marked.clone()],
            &text[marked.end..],
        ]
        .map(|part| part.replace('\t', " "));
        source += &"\n".repeat(at.line - std::mem::replace(&mut line, at.line));
        source += &" ".repeat((at.column - 1).saturating_sub(before.chars().count()));
        let start = source.len() + inert(&before).len();
        source += &inert(&format!("{before}{inside}{after}"));
        let [start, end] =
            [start, start + inert(&inside).len()].map(|offset| source.floor_char_boundary(offset));
        annotations.push(
            kind.span(start..end)
                .label(Some(inert(label)).filter(|label| !label.is_empty())),
        );
    }
    Snippet::source(source)
        .path(inert(&first.path))
        .line_start(first.line)
        .annotations(annotations)
        .into()
}

fn summary(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    let sections = [
        ("Fixed since the baseline", fixed_rows(report, view)),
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
    let mut hints = Vec::new();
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
