//! Prints the errors in the given targets, and fails if there are any: `cargo run --example gate --
//! catalogs/demo`

use std::process::ExitCode;

use olmscan::{Scan, Severity};

fn main() -> ExitCode {
    let report = Scan::new(std::env::args().skip(1)).run();
    for failure in &report.failures {
        eprintln!("{failure}");
    }
    for finding in report
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
    {
        // The text comes from a bundle, so it is escaped before it reaches a terminal.
        println!("{}: {}", finding.rule, finding.message.escape_debug());
    }
    let is_clean = report.failures.is_empty() && report.count(Severity::Error) == 0;
    if is_clean {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
