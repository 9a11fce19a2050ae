//! The JSON of the tools that olmscan stands in for.

use serde_json::{Value, json};

use super::View;
use crate::outcome::{Finding, Report};
use crate::rules::pipeline;

fn message(finding: &Finding) -> String {
    let (at, help) = (&finding.location, finding.help.lines().next().unwrap_or(""));
    crate::text::inert(&format!(
        "{}:{}: {}; {help} [{}]",
        at.path, at.line, finding.message, finding.rule
    ))
}

fn kind(finding: &Finding, of_note: &str) -> String {
    if finding.severity == crate::Severity::Note {
        of_note.into()
    } else {
        finding.severity.to_string()
    }
}

/// `operator-sdk bundle validate -o json-alpha1`, which writes no list as null.
pub fn sdk(report: &Report, view: View) -> Value {
    let findings = report
        .shown(view)
        .map(|finding| json!({"type": kind(finding, "info"), "message": message(finding)}));
    let failures = report
        .failures
        .iter()
        .map(|failure| json!({"type": "error", "message": failure.to_string()}));
    let outputs: Vec<_> = findings.chain(failures).collect();
    json!({"passed": view.passes(report), "outputs": Some(outputs).filter(|outputs| !outputs.is_empty())})
}

/// The static tests of operator-pipelines.
pub fn pipelines(report: &Report, view: View) -> Value {
    let findings = report.shown(view).map(|finding| {
        let (suite, check) = pipeline::tests_of(finding.rule).next().unwrap_or(("olmscan", finding.rule));
        json!({"type": kind(finding, "warning"), "message": message(finding), "test_suite": suite, "check": check})
    });
    let failures = report.failures.iter().map(
        |failure| json!({"type": "error", "message": failure.to_string(), "test_suite": "olmscan", "check": "read"}),
    );
    json!({"passed": view.passes(report), "outputs": findings.chain(failures).collect::<Vec<_>>()})
}
