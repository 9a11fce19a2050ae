//! What a scan found and what it checked, apart from any format.

pub mod baseline;
mod finding;
pub mod fingerprint;
mod location;
pub mod outline;
mod record;
mod report;
mod severity;

pub use finding::Finding;
pub(crate) use finding::{Fix, Related, Safety};
pub use location::Location;
pub use record::{EVERY_RULE, Evidence, Reason, RuleRecord, Skip};
pub(crate) use report::Scope;
pub use report::{Failure, Report};
pub use severity::Severity;
