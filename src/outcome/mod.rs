//! What a scan found and what it checked, apart from any format.

pub mod baseline;
mod finding;
pub mod fingerprint;
pub mod outline;
mod report;

pub use finding::{Finding, Location, Severity};
pub(crate) use finding::{Fix, Related};
pub(crate) use report::Scope;
pub use report::{Failure, Report};
