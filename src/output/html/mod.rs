//! One self-contained page. Its script builds the DOM from embedded data, always as text and never as markup.

use std::collections::HashMap;
use std::io::{self, Write};

use base64::prelude::*;
use itertools::Itertools;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{View, faults_of};
use crate::outcome::{Finding, Location, Report, Severity};
use crate::text::inert;

const SCRIPT: &str = concat!(
    include_str!("dom.js"),
    include_str!("graph.js"),
    include_str!("package.js"),
    include_str!("page.js")
);

/// Most text recurs in every version of a package, so the data holds each string once and refers to it by number.
#[derive(Default)]
struct Strings(HashMap<String, usize>);

impl Strings {
    /// A string becomes a negative number, which no other value is.
    fn intern(&mut self, value: Value) -> Value {
        match value {
            Value::String(text) => {
                let next = self.0.len() + 1;
                json!(-(*self.0.entry(text).or_insert(next) as i64))
            }
            Value::Array(items) => items.into_iter().map(|item| self.intern(item)).collect(),
            Value::Object(map) => map
                .into_iter()
                .map(|(key, value)| (key, self.intern(value)))
                .collect(),
            other => other,
        }
    }

    fn in_order(self) -> Value {
        self.0
            .into_iter()
            .sorted_by_key(|(_, number)| *number)
            .map(|(text, _)| text.lines().map(inert).join("\n"))
            .collect()
    }
}

fn place(at: &Location, label: &str) -> Value {
    let (text, marked) = (&at.excerpt.text, &at.excerpt.marked);
    json!([
        at.path,
        at.line,
        text[..marked.start].trim_start(),
        text[marked.clone()],
        text[marked.end..],
        label
    ])
}

fn finding(finding: &Finding, is_new: bool) -> Value {
    let related = finding
        .related
        .iter()
        .map(|related| place(&related.location, &related.message));
    let places = std::iter::once(place(&finding.location, &finding.label))
        .chain(related)
        .collect_vec();
    json!([
        finding.bundle,
        finding.edition(),
        finding.head,
        is_new,
        finding.message,
        finding.help,
        finding.effect,
        finding.modes.iter().join(", "),
        places
    ])
}

fn embed(out: &mut dyn Write, value: &Value) -> io::Result<()> {
    out.write_all(value.to_string().replace('<', "\\u003c").as_bytes())
}

pub fn write(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'",
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
    );
    let head = include_str!("page.html")
        .replace("POLICY", &policy)
        .replace("/* STYLE */", include_str!("page.css"));
    write!(out, "{head}<script id=\"data\" type=\"application/json\">[")?;
    let mut strings = Strings::default();
    let all = report
        .known
        .iter()
        .chain(&report.findings)
        .sorted_by_cached_key(|finding| {
            (
                &finding.package,
                crate::olm::folder_version(&finding.version),
                &finding.source,
            )
        });
    let mut faults = faults_of(all, Severity::Note)
        .into_iter()
        .into_group_map_by(|fault| fault.newest().package.as_str());
    let is_new = |finding: &Finding| {
        report.comparison.is_some()
            && report
                .findings
                .as_ptr_range()
                .contains(&std::ptr::from_ref(finding))
    };
    for (name, units) in report.account.packages() {
        let size = units
            .iter()
            .filter(|unit| unit.is_operator())
            .map(|unit| &unit.name)
            .unique()
            .count();
        let faults = faults.remove(name).into_iter().flatten().map(|fault| {
            let findings = fault.0.iter().map(|one| finding(one, is_new(one))).collect_vec();
            json!({"rule": fault.newest().rule, "severity": fault.newest().severity, "findings": findings})
        });
        embed(out, &strings.intern(json!({"name": name, "size": size, "outline": report.outlines.get(name), "faults": faults.collect_vec()})))?;
        write!(out, ",")?;
    }
    let skipped = report
        .unjudged()
        .into_iter()
        .map(|omission| format!("{}: {}", omission.count, omission.reason));
    let problems = report
        .failures
        .iter()
        .map(ToString::to_string)
        .chain(report.notices.iter().cloned());
    let rules: serde_json::Map<_, _> = crate::rules::all()
        .map(|rule| (rule.id.into(), rule.summary.into()))
        .collect();
    let summary = json!({"headline": report.headline(), "passed": view.passes(report), "fixed": report.comparison.as_ref().map(|comparison| &comparison.fixed), "problems": problems.collect_vec(), "skipped": skipped.collect_vec(), "rules": rules});
    embed(out, &strings.intern(summary))?;
    write!(out, ",")?;
    embed(out, &strings.in_order())?;
    writeln!(out, "]</script>\n<script>{SCRIPT}</script>")
}
