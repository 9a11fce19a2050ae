//! JUnit XML: a suite for each package, a case for each finding, and a passing case for each bundle that has none.

use std::io::{self, Write};

use itertools::Itertools;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::View;
use crate::outcome::Report;
use crate::text::inert;

/// XML has no way to write these two.
fn line(text: &str) -> String {
    inert(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn unsuccessful(kind: NonSuccessKind, message: &str, details: String) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(line(message)).set_description(details);
    status
}

pub fn write(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    let mut document = quick_junit::Report::new("olmscan");
    let by_package = report
        .shown(view)
        .into_group_map_by(|finding| &finding.package);
    for (package, scope) in &report.packages {
        let findings = by_package.get(package).map_or(&[][..], Vec::as_slice);
        let found = findings.iter().map(|finding| {
            let details = format!(
                "{}:{}\n{}",
                line(&finding.location.path),
                finding.location.line,
                finding.in_full()
            )
            .lines()
            .map(line)
            .join("\n");
            let status = if view.fails(finding) {
                unsuccessful(NonSuccessKind::Failure, &finding.message, details.clone())
            } else {
                TestCaseStatus::success()
            };
            let mut case = TestCase::new(
                line(&format!("{} {}", finding.rule, finding.key)).trim_end(),
                status,
            );
            case.set_classname(line(if finding.bundle.is_empty() {
                package
            } else {
                &finding.bundle
            }));
            if !view.fails(finding) {
                case.set_system_out(format!("{}: {details}", finding.severity));
            }
            case
        });
        let clean = scope
            .bundles
            .iter()
            .filter(|name| !findings.iter().any(|finding| finding.bundle == **name));
        let mut suite = TestSuite::new(line(package));
        suite
            .add_test_cases(found)
            .add_test_cases(clean.map(|name| TestCase::new(line(name), TestCaseStatus::success())));
        document.add_test_suite(suite);
    }
    if !report.failures.is_empty() {
        let cases = report.failures.iter().map(|failure| {
            TestCase::new(
                line(&failure.source),
                unsuccessful(
                    NonSuccessKind::Error,
                    &failure.message,
                    line(&failure.to_string()),
                ),
            )
        });
        let mut suite = TestSuite::new("could not be checked");
        suite.add_test_cases(cases);
        document.add_test_suite(suite);
    }
    document.serialize(out).map_err(io::Error::other)
}
