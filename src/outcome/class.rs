//! What kind of harm a finding stands for.

use serde::Serialize;

/// What kind of harm a finding stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// An install, an upgrade or the running operator fails.
    Fault,
    /// A catalog's pipeline or a validator refuses it, though it would work.
    Policy,
    /// Neither.
    Advice,
}

impl std::fmt::Display for Class {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Fault => "fault",
            Self::Policy => "policy",
            Self::Advice => "advice",
        })
    }
}
