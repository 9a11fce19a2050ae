//! What became of each rule in one unit.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::platform::Distribution;

/// Why a rule could not judge. It is a sentence for the user.
pub type Reason = Cow<'static, str>;

/// Stands in a skip for all of the rules.
pub const EVERY_RULE: &str = "*";

/// Something that a rule could not judge, for lack of evidence.
#[derive(Clone)]
pub struct Skip {
    pub rule: &'static str,
    pub reason: Reason,
    /// For a rule about a package, the one unit that it could not judge.
    pub source: Option<String>,
}

impl Skip {
    pub fn new(rule: &'static str, reason: impl Into<Reason>) -> Self {
        Self {
            rule,
            reason: reason.into(),
            source: None,
        }
    }
}

/// Evidence that a rule uses when it is there, and does without when it is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// Earlier versions of the package.
    History,
    /// What registries say of the images.
    Registry,
    /// What the operator did when it was run, in every mode and to the end.
    Trial,
}

/// Every rule of the scan that is not named here has judged the unit.
#[derive(Clone, Default)]
pub struct RuleRecord {
    pub skips: Vec<Skip>,
    /// The rules that lacked a flag, or whose finding gave way to another rule's.
    pub idle: Vec<&'static str>,
    pub evidence: Vec<Evidence>,
    /// What an operator was judged for. A catalog has none.
    pub platform: Option<Distribution>,
}

impl RuleRecord {
    pub fn is_unjudged(&self, rule: &str) -> bool {
        self.idle.contains(&rule)
            || self
                .skips
                .iter()
                .any(|skip| skip.rule == rule || skip.rule == EVERY_RULE)
    }
}
