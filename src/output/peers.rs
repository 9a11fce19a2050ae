//! The JSON of the tools that olmscan stands in for.

use serde_json::{Value, json};

use super::View;
use crate::outcome::{Finding, Report, Severity};
use crate::rules::pipeline;
use crate::text::inert;

/// `operator-sdk bundle validate -o json-alpha1`.
pub fn sdk(report: &Report, view: View) -> Value {
    let mut outputs = Vec::new();
    for finding in report.shown(view) {
        outputs.push(json!({"type": kind(finding, "info"), "message": message(finding)}));
    }
    for failure in &report.failures {
        outputs.push(json!({"type": "error", "message": failure.to_string()}));
    }
    // Go writes an empty list as null.
    let outputs = if outputs.is_empty() {
        Value::Null
    } else {
        outputs.into()
    };
    document(report, view, outputs)
}

/// The static tests of operator-pipelines.
pub fn pipelines(report: &Report, view: View) -> Value {
    let mut outputs = Vec::new();
    for finding in report.shown(view) {
        let (suite, check) = pipeline::tests_of(finding.rule)
            .next()
            .unwrap_or(("olmscan", finding.rule));
        outputs.push(json!({
            "type": kind(finding, "warning"),
            "message": message(finding),
            "test_suite": suite,
            "check": check,
        }));
    }
    for failure in &report.failures {
        outputs.push(json!({
            "type": "error",
            "message": failure.to_string(),
            "test_suite": "olmscan",
            "check": "read",
        }));
    }
    document(report, view, outputs.into())
}

/// What reads these formats posts every output to the author, so the skips have a field of their
/// own.
fn document(report: &Report, view: View, outputs: Value) -> Value {
    let mut document = json!({"passed": view.passes(report), "outputs": outputs});
    if let Some(total) = report.unjudged_total() {
        let reasons = report
            .unjudged()
            .into_iter()
            .map(|omission| json!({"count": omission.count, "reason": omission.reason}));
        document["skipped"] = json!({"summary": total, "reasons": Value::from_iter(reasons)});
    }
    document
}

fn message(finding: &Finding) -> String {
    let at = &finding.location;
    let help = finding.help.lines().next().unwrap_or("");
    inert(&format!(
        "{}:{}: {}; {help} [{}]",
        at.path, at.line, finding.message, finding.rule
    ))
}

/// Neither format has notes, so `of_note` stands for one.
fn kind(finding: &Finding, of_note: &str) -> String {
    if finding.severity == Severity::Note {
        of_note.to_owned()
    } else {
        finding.severity.to_string()
    }
}
