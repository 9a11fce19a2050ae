//! The report for a terminal, in the manner of a compiler.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Padding, Renderer, Snippet};
use itertools::Itertools;

use super::plain::{counted, inert, table};
use super::{Fault, Report};
use crate::finding::{Location, Severity};

const MOST_VERSIONS_NAMED: usize = 8;

pub fn write(report: &Report, least: Severity, out: &mut dyn Write) -> io::Result<()> {
    let renderer = Renderer::styled().term_width(160);
    for fault in report.faults(least) {
        writeln!(out, "{}\n", renderer.render(&[diagnostic(&fault)]))?;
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
    group = group.elements(place(&finding.location, AnnotationKind::Primary, &finding.label, true));
    let mut shown = &finding.location;
    for related in &finding.related {
        group = group.elements(place(
            &related.location,
            AnnotationKind::Context,
            &related.message,
            related.location.path != shown.path,
        ));
        shown = &related.location;
    }
    let older = fault
        .0
        .iter()
        .rev()
        .skip(1)
        .map(|finding| if finding.version.is_empty() { &finding.source } else { &finding.version });
    let mut also = older.clone().take(MOST_VERSIONS_NAMED).join(", ");
    if older.len() > MOST_VERSIONS_NAMED {
        also += &format!(" and {} more", older.len() - MOST_VERSIONS_NAMED);
    }
    let notes = [("modes", finding.modes.iter().join(", ")), ("effect", finding.effect.clone()), ("also in", also)];
    let notes = notes.into_iter().filter(|(_, text)| !text.is_empty());
    group
        .element(Padding)
        .elements(notes.map(|(name, text)| Level::NOTE.with_name(name).message(inert(&text))))
        .element(Level::HELP.message(finding.help.lines().map(inert).join("\n")))
}

fn place(location: &Location, kind: AnnotationKind, label: &str, with_path: bool) -> Vec<Element<'static>> {
    let (text, marked) = (&location.excerpt.text, &location.excerpt.marked);
    let parts =
        [&text[..marked.start], &text[marked.clone()], &text[marked.end..]].map(|part| inert(&part.replace('\t', " ")));
    let mark = kind
        .span(parts[0].len()..parts[0].len() + parts[1].len())
        .label(Some(inert(label)).filter(|label| !label.is_empty()));
    let origin = Origin::path(inert(&location.path)).line(location.line).char_column(location.column);
    let snippet = Snippet::source(inert(&parts.concat())).line_start(location.line).annotation(mark);
    with_path.then(|| origin.into()).into_iter().chain((!text.is_empty()).then(|| snippet.into())).collect()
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
    if !report.failures.is_empty() {
        write!(out, "; {} could not be checked", counted(report.failures.len(), "input"))?;
    }
    writeln!(out, ".")
}
