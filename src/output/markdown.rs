//! A comment for a pull request.

use std::cmp::Reverse;
use std::io::{self, Write};

use itertools::Itertools;

use super::{Fault, View};
use crate::outcome::{Finding, Location, Report};
use crate::text::{counted, inert, markdown_text};

/// GitHub refuses a comment of over 65,536 characters.
const MOST_BYTES: usize = 60_000;

pub fn write(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    let mut text = format!("## {}\n\n{}\n", title(report, view), report.long_headline());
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
    if !view.passes(report) {
        return "olmscan failed".to_owned();
    }
    match report.unjudged_total() {
        Some(total) => format!("olmscan passed, but {total}"),
        None => "olmscan passed".to_owned(),
    }
}

/// The most important first, since the comment may be cut.
fn parts(report: &Report, view: View) -> Vec<String> {
    let mut parts = Vec::new();
    for problem in report.problems() {
        parts.push(format!("\n> {}\n", markdown_text(&problem)));
    }
    let mut faults = report.faults(view.least);
    faults.sort_by_key(|fault| Reverse(fault.newest().severity));
    parts.extend(faults.iter().map(section));
    for entry in report.shown_fixed(view) {
        // The rule's id comes from the baseline's file, so it is not trusted either.
        let rule = inert(&entry.rule).replace('`', "");
        let bundle = markdown_text(&entry.bundle);
        parts.push(format!("\n- Fixed: `{rule}` in {bundle}\n"));
    }
    for account in super::trials::accounts(report, view) {
        let mut part = format!("\n### Trial of {}\n\n", markdown_text(account.source));
        for line in account.lines {
            part += &format!("- {}\n", markdown_text(&line));
        }
        parts.push(part);
    }
    let unjudged = report.unjudged();
    if !unjudged.is_empty() {
        let mut part = "\n### Could not be judged\n\n".to_owned();
        for omission in unjudged {
            let reason = markdown_text(&omission.reason);
            part += &format!("- {} × {reason}\n", omission.count);
        }
        parts.push(part);
    }
    parts
}

fn section(fault: &Fault) -> String {
    let finding = fault.newest();
    let subject = if finding.bundle.is_empty() {
        &finding.package
    } else {
        &finding.bundle
    };
    let mut text = format!(
        "\n### {} `{}` in {}\n\n**Found:** {}\n\n{}\n",
        finding.severity,
        finding.rule,
        markdown_text(subject),
        markdown_text(&finding.message),
        preformatted(&excerpts(finding)),
    );

    // A blank line in the help sets off the YAML to add.
    let (advice, yaml) = match finding.help.split_once("\n\n") {
        Some(parts) => parts,
        None => (finding.help.as_str(), ""),
    };
    let facts = [
        ("Modes", finding.modes.iter().join(", ")),
        ("Effect", finding.effect.clone()),
        ("Also in", fault.also_in()),
        ("Fix", advice.to_owned()),
    ];
    for (name, fact) in facts {
        if !fact.is_empty() {
            text += &format!("- **{name}:** {}\n", markdown_text(&fact));
        }
    }
    if !yaml.is_empty() {
        text += &format!("\n{}", preformatted(yaml));
    }
    text
}

fn excerpts(finding: &Finding) -> String {
    let mut text = excerpt(&finding.location, "");
    for related in &finding.related {
        let label = format!("({})", inert(&related.message));
        text += &excerpt(&related.location, &label);
    }
    text
}

fn excerpt(at: &Location, label: &str) -> String {
    let path = inert(&at.path);
    let source = at.excerpt.text.trim();
    format!("{path}  {label}\n{:>6} | {source}\n", at.line)
}

/// Markdown is off inside `<pre>`, but only until the first blank line, so those are left out.
fn preformatted(text: &str) -> String {
    let mut lines = text
        .lines()
        .map(html_text)
        .filter(|line| !line.trim().is_empty());
    format!("<pre>\n{}\n</pre>\n", lines.join("\n"))
}

/// The comment is also printed in CI logs, where `::` starts a command.
fn html_text(line: &str) -> String {
    inert(line)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('`', "&#96;")
        .replace("::", ":&#58;")
}
