//! What a scan found and what it checked, apart from any format.

mod account;
pub mod baseline;
mod class;
mod failure;
mod finding;
pub mod fingerprint;
mod fold;
mod location;
pub mod outline;
mod record;
mod report;
mod severity;
mod trial;

pub use account::{
    Account, EnabledRules, Identity, LeftOut, Role, RuleRun, SkipGroup, UnitKind, UnitRecord,
};
pub use class::Class;
pub use failure::Failure;
pub use finding::Finding;
pub(crate) use finding::{Fix, Related, Safety};
pub use fold::Kinship;
pub use location::Location;
pub use record::{EVERY_RULE, Evidence, Reason, RuleRecord, Skip};
pub use report::Report;
pub use severity::Severity;
pub use trial::{TrialOutcome, TrialRecord};
