//! A comment for a pull request.

use std::io::{self, Write};

use itertools::Itertools;

use super::{Fault, View};
use crate::outcome::{Location, Report};
use crate::text::{counted, inert, markdown_text};

/// GitHub refuses a comment of over 65,536 characters.
const MOST_BYTES: usize = 60_000;

pub fn write(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    let verdict = if view.passes(report) {
        "passed"
    } else {
        "failed"
    };
    let mut text = format!("## olmscan {verdict}\n\n{}\n", report.headline());
    let problems = report
        .failures
        .iter()
        .map(ToString::to_string)
        .chain(report.notices.iter().cloned());
    let problems = problems.map(|problem| format!("\n> {}\n", markdown_text(&problem)));
    let faults = report
        .faults(view.least)
        .into_iter()
        .sorted_by_key(|fault| std::cmp::Reverse(fault.newest().severity));
    let fixed = report.shown_fixed(view).map(|entry| {
        format!(
            "\n- Fixed: `{}` in {}\n",
            inert(&entry.rule).replace('`', ""),
            markdown_text(&entry.bundle)
        )
    });
    let mut left_out = 0;
    for part in problems
        .chain(faults.map(|fault| section(&fault)))
        .chain(fixed)
    {
        if text.len() + part.len() <= MOST_BYTES {
            text += &part
        } else {
            left_out += 1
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
