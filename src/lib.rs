//! Finds the faults that make a Kubernetes operator fail after it is installed, before release and with no cluster.
//!
//! ```
//! use olmscan::{Scan, Severity};
//!
//! let report = Scan::new(["catalogs/demo"]).run();
//! assert!(report.failures.is_empty());
//! for finding in report.findings.iter().filter(|finding| finding.severity == Severity::Error) {
//!     println!("{}:{}: {}", finding.location.path, finding.location.line, finding.message);
//! }
//! assert_eq!(report.count(Severity::Error), 2);
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod atomic;
mod baseline;
mod cli;
mod config;
mod diff;
mod explain;
mod finding;
mod fingerprint;
mod fix;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod gate;
mod limits;
mod memo;
mod model;
mod needs;
mod rbac;
mod report;
mod rules;
mod scan;
mod source;
mod yaml;

#[doc(hidden)]
pub use cli::main;
pub use finding::{Finding, Location, Severity};
pub use report::{Failure, Report};
pub use scan::Scan;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
