//! The report for a terminal, in the manner of a compiler.

use std::collections::HashSet;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use itertools::Itertools;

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
    let by_rule = report
        .findings
        .iter()
        .counts_by(|finding| (std::cmp::Reverse(finding.severity), finding.rule));
    let by_rule = by_rule
        .into_iter()
        .filter(|_| report.packages.len() > 1)
        .sorted();
    let by_rule = by_rule.map(|((severity, rule), count)| {
        [
            format!("{count:>7}"),
            severity.0.to_string(),
            rule.to_owned(),
        ]
    });
    let fixed = report.shown_fixed(view).map(|entry| {
        [
            format!("{:>7}", entry.severity.to_string()),
            entry.rule.clone(),
            format!("{}: {}", entry.bundle, entry.message),
        ]
    });
    let skipped = report
        .skipped_by_reason()
        .into_iter()
        .map(|(count, reason)| [format!("{count:>7}"), reason]);
    let tables = [
        ("Fixed since the baseline", table(&fixed.collect_vec())),
        ("Findings by rule", table(&by_rule.collect_vec())),
        ("Could not be judged", table(&skipped.collect_vec())),
    ];
    for (title, rows) in tables.iter().filter(|(_, rows)| !rows.is_empty()) {
        writeln!(out, "{title}:\n{rows}")?;
    }
    let fixable = |safety| {
        report
            .findings
            .iter()
            .filter_map(Finding::applicable_fix)
            .filter(|fix| fix.safety == safety)
            .count()
    };
    let hidden = if view.least > Severity::Note {
        report.count(Severity::Note)
    } else {
        0
    };
    let hints = [
        (hidden, "--notes shows", "note"),
        (fixable(Safety::Safe), "--fix mends", "finding"),
        (
            fixable(Safety::Unsafe),
            "--fix --unsafe-fixes grants more to mend",
            "finding",
        ),
    ];
    for (count, hint, noun) in hints.into_iter().filter(|(count, ..)| *count > 0) {
        writeln!(out, "{hint} {}.", counted(count, noun))?;
    }
    writeln!(out, "{}", report.headline())
}
