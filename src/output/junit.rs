//! JUnit XML: a suite for each package, a case for each finding, and a passing case for each bundle
//! that has none.

use std::io::{self, Write};

use itertools::Itertools;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::View;
use super::summary::Omission;
use crate::outcome::{Finding, Report};
use crate::text::{counted, inert};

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
        .into_group_map_by(|finding| finding.package.as_str());
    for (package, units) in report.account.packages() {
        let findings = by_package.get(package).map_or(&[][..], Vec::as_slice);
        let mut suite = TestSuite::new(line(package));
        suite.add_test_cases(findings.iter().map(|finding| of_finding(finding, view)));
        let bundles = units
            .iter()
            .filter(|unit| unit.is_operator())
            .map(|unit| &unit.name)
            .sorted()
            .dedup();
        for name in bundles.filter(|name| !findings.iter().any(|finding| finding.bundle == **name))
        {
            suite.add_test_case(TestCase::new(line(name), TestCaseStatus::success()));
        }
        document.add_test_suite(suite);
    }
    if !report.failures.is_empty() {
        let mut suite = TestSuite::new("could not be checked");
        for failure in &report.failures {
            let status = unsuccessful(
                NonSuccessKind::Error,
                &failure.message,
                line(&failure.to_string()),
            );
            suite.add_test_case(TestCase::new(line(&failure.source), status));
        }
        document.add_test_suite(suite);
    }
    let unjudged = report.unjudged();
    if !unjudged.is_empty() {
        let mut suite = TestSuite::new("could not be judged");
        suite.add_test_cases(unjudged.iter().map(of_omission));
        document.add_test_suite(suite);
    }
    document.serialize(out).map_err(io::Error::other)
}

/// A finding below the threshold passes, and shows its text as output.
fn of_finding(finding: &Finding, view: View) -> TestCase {
    let place = format!("{}:{}", line(&finding.location.path), finding.location.line);
    let details = format!(
        "{place}\n{}",
        finding.in_full().lines().map(line).join("\n")
    );
    let name = line(&format!("{} {}", finding.rule, finding.key));
    let mut case = TestCase::new(name.trim_end(), TestCaseStatus::success());
    case.set_classname(line(if finding.bundle.is_empty() {
        &finding.package
    } else {
        &finding.bundle
    }));
    if view.fails(finding) {
        case.status = unsuccessful(NonSuccessKind::Failure, &finding.message, details);
    } else {
        case.set_system_out(format!("{}: {details}", finding.severity));
    }
    case
}

fn of_omission(omission: &Omission) -> TestCase {
    let mut status = TestCaseStatus::skipped();
    status.set_message(format!(
        "could not be judged {}",
        counted(omission.count, "time")
    ));
    status.set_description(
        omission
            .sources
            .iter()
            .map(|source| format!("- {}", line(source)))
            .join("\n"),
    );
    TestCase::new(line(&omission.reason), status)
}
