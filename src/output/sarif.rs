//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::outcome::{Finding, Location, Report};
use crate::rules::{self, Rule};
use crate::text::counted;
use crate::text::json::to_string;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// All but RFC 3986's unreserved characters and the path's separator.
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// Results are written one at a time, since a whole catalog has tens of thousands.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write!(
        out,
        r#"{{"$schema": "{SCHEMA}", "version": "2.1.0", "runs": [{{"#
    )?;
    write!(out, r#""tool": {}, "#, to_string(&tool()))?;
    write!(
        out,
        r#""invocations": [{}], "#,
        to_string(&invocation(report))
    )?;
    write!(out, r#""columnKind": "unicodeCodePoints", "results": ["#)?;
    for (at, finding) in report.findings.iter().enumerate() {
        let separator = if at > 0 { "," } else { "" };
        write!(out, "{separator}\n{}", to_string(&result(finding)))?;
    }
    writeln!(out, "]}}]}}")
}

fn tool() -> Value {
    let rules: Value = rules::all().map(description).collect();
    json!({"driver": {"name": "olmscan", "version": env!("CARGO_PKG_VERSION"), "rules": rules}})
}

fn description(rule: &Rule) -> Value {
    let first_paragraph = rule.doc.split("\n\n").next().unwrap_or("");
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": first_paragraph.replace('\n', " ")},
        "help": {"text": rule.doc, "markdown": rule.doc},
        "defaultConfiguration": {"level": rule.severity},
    })
}

fn invocation(report: &Report) -> Value {
    let mut notifications = Vec::new();
    for failure in &report.failures {
        notifications.push(json!({"level": "error", "message": message(&failure.to_string())}));
    }
    for omission in report.unjudged() {
        let text = format!(
            "could not be judged {}: {}",
            counted(omission.count, "time"),
            omission.reason
        );
        notifications.push(json!({"level": "note", "message": message(&text)}));
    }
    json!({
        "executionSuccessful": report.failures.is_empty(),
        "toolExecutionNotifications": notifications,
    })
}

fn result(finding: &Finding) -> Value {
    let mut related = Vec::new();
    for (id, place) in finding.related.iter().enumerate() {
        related.push(json!({
            "id": id,
            "physicalLocation": physical(&place.location),
            "message": message(&place.message),
        }));
    }
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rules::all().position(|rule| rule.id == finding.rule),
        "level": finding.severity,
        "message": message(&finding.in_full()),
        "locations": [{"physicalLocation": physical(&finding.location)}],
        "relatedLocations": related,
        "partialFingerprints": {"olmscan/v1": finding.fingerprint},
        "properties": {
            "package": finding.package,
            "bundle": finding.bundle,
            "modes": finding.modes,
        },
    })
}

/// In SARIF's plain text, square brackets make a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('\\', "\\\\").replace("](", "\\](")})
}

fn physical(at: &Location) -> Value {
    let path = super::from_here(&at.path);
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let width = at.excerpt.inside().chars().count();
    json!({
        "artifactLocation": {
            "uri": format!("{scheme}{}", utf8_percent_encode(&path, ESCAPED_IN_PATH)),
        },
        "region": {
            "startLine": at.line,
            "startColumn": at.column,
            "endColumn": at.column + width.max(1),
        },
    })
}
