//! A comment for a pull request.

use std::cmp::Reverse;
use std::io::{self, Write};

use itertools::Itertools;

use super::{Fault, View};
use crate::outcome::{Location, Report};
use crate::text::{counted, inert, markdown_text};

/// GitHub refuses a comment of over 65,536 characters.
const MOST_BYTES: usize = 60_000;

pub fn write(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    let mut text = format!("## {}\n\n{}\n", title(report, view), report.headline());
    let mut left_out = 0;
    for part in parts(report, view) {
        if text.len() + part.len() <= MOST_BYTES {
            text += &part;
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        text += &format!(
            "\n**{} did not fit in this comment.** Run olmscan to see all.\n",
            counted(left_out, "more item")
        );
    }
    out.write_all(text.as_bytes())
}

fn title(report: &Report, view: View) -> String {
    match report.unjudged_total() {
        _ if !view.passes(report) => "olmscan failed".to_owned(),
        Some(total) => format!("olmscan passed, but {total}"),
        None => "olmscan passed".to_owned(),
    }
}

/// The most important first, since the comment may be cut.
fn parts(report: &Report, view: View) -> Vec<String> {
    let problems = report
        .failures
        .iter()
        .map(ToString::to_string)
        .chain(report.notices.iter().cloned());
    let mut parts = problems
        .map(|problem| format!("\n> {}\n", markdown_text(&problem)))
        .collect_vec();
    let faults = report
        .faults(view.least)
        .into_iter()
        .sorted_by_key(|fault| Reverse(fault.newest().severity));
    parts.extend(faults.map(|fault| section(&fault)));
    for entry in report.shown_fixed(view) {
        parts.push(format!(
            "\n- Fixed: `{}` in {}\n",
            inert(&entry.rule).replace('`', ""),
            markdown_text(&entry.bundle)
        ));
    }
    let unjudged = report.unjudged();
    if !unjudged.is_empty() {
        let lines = unjudged
            .iter()
            .map(|omission| {
                format!(
                    "- {} × {}\n",
                    omission.count,
                    markdown_text(&omission.reason)
                )
            })
            .join("");
        parts.push(format!("\n### Could not be judged\n\n{lines}"));
    }
    parts
}

/// In `<pre>`, every character that means anything to HTML is escaped and Markdown is off. No line may be blank.
fn preformatted(text: &str) -> String {
    let lines = text.lines().map(|line| {
        inert(line)
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('`', "&#96;")
            .replace("::", ":&#58;")
    });
    format!(
        "<pre>\n{}\n</pre>\n",
        lines.filter(|line| !line.trim().is_empty()).join("\n")
    )
}

fn section(fault: &Fault) -> String {
    let finding = fault.newest();
    let excerpt = |at: &Location, label: &str| {
        format!(
            "{}  {label}\n{:>6} | {}\n",
            inert(&at.path),
            at.line,
            at.excerpt.text.trim()
        )
    };
    let related = finding
        .related
        .iter()
        .map(|related| excerpt(&related.location, &format!("({})", inert(&related.message))));
    let sources: String = std::iter::once(excerpt(&finding.location, ""))
        .chain(related)
        .collect();
    let (help, yaml) = finding
        .help
        .split_once("\n\n")
        .unwrap_or((&finding.help, ""));
    let facts = [
        ("Modes", finding.modes.iter().join(", ")),
        ("Effect", finding.effect.clone()),
        ("Also in", fault.also_in()),
        ("Fix", help.into()),
    ];
    let mut facts = facts
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(name, text)| format!("- **{name}:** {}\n", markdown_text(text)));
    format!(
        "\n### {} `{}` in {}\n\n**Found:** {}\n\n{}\n{}{}",
        finding.severity,
        finding.rule,
        markdown_text(if finding.bundle.is_empty() {
            &finding.package
        } else {
            &finding.bundle
        }),
        markdown_text(&finding.message),
        preformatted(&sources),
        facts.join(""),
        if yaml.is_empty() {
            String::new()
        } else {
            format!("\n{}", preformatted(yaml))
        }
    )
}
