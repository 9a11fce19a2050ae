//! Finds the faults that make a Kubernetes operator fail after it is installed, before release and
//! with no cluster.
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

mod cli;
mod diff;
mod discover;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod kube;
mod limits;
mod load;
mod needs;
mod observed;
mod olm;
mod operator;
mod outcome;
mod output;
mod platform;
mod rbac;
mod registry;
mod rules;
mod scan;
mod system;
mod text;
mod trial;
mod yaml;

#[doc(hidden)]
pub use cli::main;
pub use outcome::{Failure, Finding, Location, Report, Severity};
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
