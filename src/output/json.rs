//! The JSON report. Fields are only ever added.

use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;

use super::trials;
use crate::outcome::{
    Failure, Finding, Report, Severity, SkipGroup, UnitKind, UnitRecord, baseline,
};
use crate::platform::Distribution;
use crate::text::json;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    summary: Summary,
    findings: Vec<&'a Finding>,
    failures: &'a [Failure],
    skipped: Vec<SkipGroup<'a>>,
    checked: Vec<Checked<'a>>,
    passed_over: Vec<PassedOver<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    trials: Vec<trials::Json<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fixed: Option<&'a [baseline::Summary]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    removed: Option<&'a [baseline::Summary]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notices: &'a [String],
}

#[derive(Serialize)]
struct Summary {
    bundles: usize,
    errors: usize,
    notes: usize,
    packages: usize,
    suppressed: usize,
    warnings: usize,
}

#[derive(Serialize)]
struct Checked<'a> {
    source: &'a str,
    kind: UnitKind,
    package: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    needs: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    platform: Option<Distribution>,
}

#[derive(Serialize)]
struct PassedOver<'a> {
    source: &'a str,
    reason: String,
    #[serde(skip_serializing_if = "str::is_empty")]
    package: &'a str,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let account = &report.account;
    let comparison = report.comparison.as_ref();
    let document = Document {
        version: VERSION,
        summary: Summary {
            bundles: account.operator_count(),
            errors: report.count(Severity::Error),
            notes: report.count(Severity::Note),
            packages: account.packages().len(),
            suppressed: report.suppressed(),
            warnings: report.count(Severity::Warning),
        },
        // In a catalog, what a user would install today comes first.
        findings: report
            .findings
            .iter()
            .sorted_by_key(|finding| report.has_catalog && !finding.head)
            .collect(),
        failures: &report.failures,
        skipped: account.skipped(),
        checked: account.checked().into_iter().map(checked).collect(),
        passed_over: account
            .passed_over()
            .map(|(unit, reason)| PassedOver {
                source: &unit.source,
                reason: reason.to_string(),
                package: &unit.package,
            })
            .collect(),
        trials: report.trials.iter().map(trials::Json::of).collect(),
        fixed: comparison.map(|comparison| &comparison.fixed[..]),
        removed: comparison.map(|comparison| &comparison.removed[..]),
        notices: &report.notices,
    };
    json::write_pretty(out, &document)?;
    writeln!(out)
}

fn checked(unit: &UnitRecord) -> Checked<'_> {
    Checked {
        source: &unit.source,
        kind: unit.kind,
        package: &unit.package,
        needs: unit.run.as_ref().and_then(|run| run.needs),
        platform: unit.record.platform,
    }
}
