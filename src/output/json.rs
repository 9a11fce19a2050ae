//! The JSON report. Fields are only ever added.

use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use crate::outcome::{Failure, Finding, Report, Severity, baseline};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    summary: Value,
    findings: Vec<&'a Finding>,
    failures: &'a [Failure],
    skipped: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fixed: Option<&'a [baseline::Entry]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notices: &'a [String],
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let summary = json!({
        "bundles": report.bundles,
        "packages": report.packages.len(),
        "errors": report.count(Severity::Error),
        "warnings": report.count(Severity::Warning),
        "notes": report.count(Severity::Note),
        "suppressed": report.suppressed(),
    });
    let skipped = report
        .skipped
        .iter()
        .map(|((rule, reason), count)| json!({"rule": rule, "reason": reason, "count": count}));
    let document = Document {
        version: 1,
        summary,
        findings: report
            .findings
            .iter()
            .sorted_by_key(|finding| report.has_catalog && !finding.head)
            .collect(),
        failures: &report.failures,
        skipped: skipped.collect(),
        fixed: report.fixed.as_deref(),
        notices: &report.notices,
    };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}
