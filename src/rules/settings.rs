//! What the user has told the rules about one unit, beyond its files.

use super::Profile;
use crate::needs::{Creations, Needs};
use crate::operator::Operator;
use crate::platform::Platform;
use crate::platform::pod_security::Level;

#[derive(Default)]
pub struct Settings {
    /// Only as far as the user has stated it. [`super::Context`] has the one to judge by.
    pub platform: Platform,
    pub pod_security: Option<Level>,
    /// Where the objects go that name no namespace, if there is no OLM to decide that.
    pub namespace: Option<String>,
    pub needs: Option<Needs>,
    pub creations: Option<Creations>,
    /// The operator's account, if the user names it.
    pub account: Option<String>,
    /// What the user has asked for.
    pub given: Vec<Requirement>,
    /// What was asked for, and could not all be read.
    pub unreadable: Vec<Requirement>,
}

impl Settings {
    /// What the user has stated, else what the repository shows, else what the bundle claims.
    pub fn platform_for(&self, operator: &Operator, profiles: &[Profile]) -> Platform {
        self.platform
            .or(Profile::distribution_of_inferred(profiles))
            .or(operator.claimed_distribution())
    }
}

/// Evidence that a rule cannot do without, and that only a flag provides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Requirement {
    Needs,
    Creates,
    Registry,
    BaseCommit,
    UnusedFlag,
    Trial,
}

impl Requirement {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Needs => "--needs",
            Self::Creates => "--creates",
            Self::Registry => "--inspect-images",
            Self::BaseCommit => "--since",
            Self::UnusedFlag => "--unused",
            Self::Trial => "`olmscan trial`",
        }
    }
}
