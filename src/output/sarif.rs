//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::outcome::{Finding, Location, Report};
use crate::rules;

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// In SARIF's plain text, square brackets make a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('\\', "\\\\").replace("](", "\\](")})
}

fn physical(at: &Location) -> Value {
    let path = super::from_here(&at.path);
    let uri = format!(
        "{}{}",
        if path.starts_with('/') { "file://" } else { "" },
        utf8_percent_encode(&path, IN_PATH)
    );
    let width = at.excerpt.text[at.excerpt.marked.clone()].chars().count();
    json!({"artifactLocation": {"uri": uri}, "region": {"startLine": at.line, "startColumn": at.column, "endColumn": at.column + width.max(1)}})
}

fn result(finding: &Finding, rule_index: Option<usize>) -> Value {
    let related = finding.related.iter().enumerate().map(|(id, related)| json!({"id": id, "physicalLocation": physical(&related.location), "message": message(&related.message)}));
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": message(&finding.in_full()),
        "locations": [{"physicalLocation": physical(&finding.location)}],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": {"olmscan/v1": finding.fingerprint},
        "properties": {"package": finding.package, "bundle": finding.bundle, "modes": finding.modes},
    })
}

/// Results are written one at a time, since a whole catalog has tens of thousands.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let described = rules::all().map(|rule| {
        json!({
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.doc.split("\n\n").next().unwrap_or("").replace('\n', " ")},
            "help": {"text": rule.doc, "markdown": rule.doc},
            "defaultConfiguration": {"level": rule.severity},
        })
    });
    let tool = json!({"driver": {"name": "olmscan", "version": env!("CARGO_PKG_VERSION"), "rules": described.collect::<Vec<_>>()}});
    let notifications = report
        .failures
        .iter()
        .map(|failure| json!({"level": "error", "message": message(&failure.to_string())}));
    let invocation = json!({"executionSuccessful": report.failures.is_empty(), "toolExecutionNotifications": notifications.collect::<Vec<_>>()});
    write!(
        out,
        r#"{{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{{"#
    )?;
    write!(
        out,
        r#""tool": {tool}, "invocations": [{invocation}], "columnKind": "unicodeCodePoints", "results": ["#
    )?;
    for (at, finding) in report.findings.iter().enumerate() {
        write!(
            out,
            "{}\n{}",
            if at > 0 { "," } else { "" },
            result(
                finding,
                rules::all().position(|rule| rule.id == finding.rule)
            )
        )?;
    }
    writeln!(out, "]}}]}}")
}
