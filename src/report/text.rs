//! The report for a terminal, in the manner of a compiler.

use std::collections::HashSet;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use itertools::Itertools;

use super::plain::{counted, inert, table};
use super::{Fault, Report};
use crate::finding::{Location, Severity};

const MOST_VERSIONS_NAMED: usize = 8;

pub fn write(report: &Report, least: Severity, out: &mut dyn Write) -> io::Result<()> {
    let renderer = Renderer::styled().term_width(160);
    for fault in report.faults(least) {
        writeln!(out, "{}\n", renderer.render(&[diagnostic(&fault)]).lines().map(str::trim_end).join("\n"))?;
    }
    for failure in &report.failures {
        let title =
            Level::ERROR.primary_title(inert(&format!("could not check {}: {}", failure.source, failure.message)));
        writeln!(out, "{}\n", renderer.render(&[Group::with_title(title)]))?;
    }
    summary(report, least, out)
}

fn diagnostic(fault: &Fault) -> Group<'static> {
    let finding = fault.newest();
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(inert(&finding.message)).id(finding.rule));
    let related = finding.related.iter().map(|related| (&related.location, AnnotationKind::Context, &related.message));
    let mut marks =
        std::iter::once((&finding.location, AnnotationKind::Primary, &finding.label)).chain(related).collect_vec();
    while let Some((first, ..)) = marks.first().copied() {
        let mut lines = HashSet::new();
        let together = marks.extract_if(.., |(at, ..)| at.path == first.path && lines.insert(at.line));
        group = group.element(excerpt(together.collect()));
    }
    let older = fault.0.iter().rev().skip(1).map(|finding| finding.edition());
    let mut also = older.clone().take(MOST_VERSIONS_NAMED).join(", ");
    if older.len() > MOST_VERSIONS_NAMED {
        also += &format!(" and {} more", older.len() - MOST_VERSIONS_NAMED);
    }
    let notes = [("modes", finding.modes.iter().join(", ")), ("effect", finding.effect.clone()), ("also in", also)];
    let notes = notes.into_iter().filter(|(_, text)| !text.is_empty());
    // The server's escalation message has a line for each rule. Any other line break is the bundle's own.
    group
        .elements(notes.map(|(name, text)| {
            Level::NOTE.with_name(name).message(text.replace("\n{", "\0{").split('\0').map(inert).join("\n"))
        }))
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
        let [before, inside, after] =
            [&text[..marked.start], &text[marked.clone()], &text[marked.end..]].map(|part| part.replace('\t', " "));
        source += &"\n".repeat(at.line - std::mem::replace(&mut line, at.line));
        source += &" ".repeat((at.column - 1).saturating_sub(before.chars().count()));
        let start = source.len() + inert(&before).len();
        source += &inert(&format!("{before}{inside}{after}"));
        let [start, end] = [start, start + inert(&inside).len()].map(|offset| source.floor_char_boundary(offset));
        annotations.push(kind.span(start..end).label(Some(inert(label)).filter(|label| !label.is_empty())));
    }
    Snippet::source(source).path(inert(&first.path)).line_start(first.line).annotations(annotations).into()
}

fn summary(report: &Report, least: Severity, out: &mut dyn Write) -> io::Result<()> {
    let by_rule = report.findings.iter().counts_by(|finding| (std::cmp::Reverse(finding.severity), finding.rule));
    if report.packages.len() > 1 && !by_rule.is_empty() {
        let rows = by_rule
            .into_iter()
            .sorted()
            .map(|((severity, rule), count)| [format!("{count:>7}"), severity.0.to_string(), rule.to_owned()]);
        writeln!(out, "Findings by rule:\n{}", table(&rows.collect_vec()))?;
    }
    if !report.skipped.is_empty() {
        let by_reason = report.skipped.iter().map(|(&(rule, reason), &count)| ((reason, count), rule)).into_group_map();
        let rows = by_reason.into_iter().sorted().map(|((reason, count), rules)| {
            let rules = if rules.len() > 3 { counted(rules.len(), "rule") } else { rules.join(", ") };
            [format!("{count:>7}"), format!("{reason} ({rules})")]
        });
        writeln!(out, "Could not be judged:\n{}", table(&rows.collect_vec()))?;
    }
    let [errors, warnings, notes] =
        [Severity::Error, Severity::Warning, Severity::Note].map(|severity| report.count(severity));
    write!(out, "Checked {} of {}: ", counted(report.bundles, "bundle"), counted(report.packages.len(), "package"))?;
    write!(out, "{}, {}, {}", counted(errors, "error"), counted(warnings, "warning"), counted(notes, "note"))?;
    if notes > 0 && least > Severity::Note {
        write!(out, " (--notes shows them)")?;
    }
    if report.suppressed > 0 {
        write!(out, "; {} suppressed", report.suppressed)?;
    }
    if !report.failures.is_empty() {
        write!(out, "; {} could not be checked", counted(report.failures.len(), "input"))?;
    }
    writeln!(out, ".")
}
