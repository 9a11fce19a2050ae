//! One fault as a compiler would show it: the message, the lines that it is about, and the notes.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Snippet};
use itertools::Itertools;

use crate::outcome::{Finding, Location, Severity};
use crate::output::Fault;
use crate::text::inert;

/// A place to underline.
struct Mark<'a> {
    at: &'a Location,
    kind: AnnotationKind,
    label: &'a str,
}

pub fn of(fault: &Fault) -> Group<'static> {
    let finding = fault.newest();
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(inert(&finding.message));
    let mut group = Group::with_title(title.id(finding.rule));
    for marks in in_excerpts(marks(finding)) {
        group = group.element(excerpt(marks));
    }
    let notes = [
        ("modes", finding.modes.iter().join(", ")),
        ("effect", finding.inert_effect()),
        ("also in", inert(&fault.also_in())),
    ];
    for (name, text) in notes {
        if !text.is_empty() {
            group = group.element(Level::NOTE.with_name(name).message(text));
        }
    }
    group.element(Level::HELP.message(finding.help.lines().map(inert).join("\n")))
}

fn marks(finding: &Finding) -> Vec<Mark<'_>> {
    let mut marks = vec![Mark {
        at: &finding.location,
        kind: AnnotationKind::Primary,
        label: &finding.label,
    }];
    for related in &finding.related {
        marks.push(Mark {
            at: &related.location,
            kind: AnnotationKind::Context,
            label: &related.message,
        });
    }
    marks
}

/// Marks in one file share an excerpt. Two on one line cannot, since each keeps only its own part
/// of a long line.
fn in_excerpts(marks: Vec<Mark>) -> Vec<Vec<Mark>> {
    let mut excerpts: Vec<Vec<Mark>> = Vec::new();
    for mark in marks {
        let with_room = excerpts.iter_mut().find(|others| {
            others
                .iter()
                .all(|other| other.at.path == mark.at.path && other.at.line != mark.at.line)
        });
        match with_room {
            Some(others) => others.push(mark),
            None => excerpts.push(vec![mark]),
        }
    }
    excerpts
}

/// The lines between the marks are left blank, for the renderer to fold.
fn excerpt(mut marks: Vec<Mark>) -> Element<'static> {
    marks.sort_by_key(|mark| mark.at.line);
    let first = marks[0].at;
    if marks.iter().all(|mark| mark.at.excerpt.text.is_empty()) {
        return Origin::path(inert(&first.path)).into();
    }

    let mut source = String::new();
    let mut annotations = Vec::new();
    let mut last_line = first.line;
    for Mark { at, kind, label } in marks {
        source += &"\n".repeat(at.line - last_line);
        last_line = at.line;
        // A long line was cut before the mark. The padding keeps the column that is printed true.
        let columns_cut = (at.column - 1).saturating_sub(at.excerpt.before().chars().count());
        source += &" ".repeat(columns_cut);

        let start = source.len() + printable(at.excerpt.before()).len();
        let end = start + printable(at.excerpt.inside()).len();
        // The line is made printable whole, since a command to a CI runner may span the parts.
        source += &printable(&at.excerpt.text);
        let span = source.floor_char_boundary(start)..source.floor_char_boundary(end);

        let mut annotation = kind.span(span);
        if !label.is_empty() {
            annotation = annotation.label(inert(label));
        }
        annotations.push(annotation);
    }
    Snippet::source(source)
        .path(inert(&first.path))
        .line_start(first.line)
        .annotations(annotations)
        .into()
}

/// A tab becomes one space, so that it counts as one column.
fn printable(text: &str) -> String {
    inert(&text.replace('\t', " "))
}
