//! What an operator was seen to do in its trials. `trial` fills these in, and rules read them.

mod asked;
mod trouble;

use std::collections::BTreeSet;

pub use asked::Asked;
pub use trouble::{Crash, Denial, DenialKind, Refusal, Unready};

use crate::needs::OwnedRule;
use crate::olm::Mode;
use crate::platform::Platform;
use crate::rbac::Install;

/// All the trials of one operator.
#[derive(Default)]
pub struct Trials {
    /// Narrowest mode first.
    pub each: Vec<Trial>,
    /// `--mode` has left out a mode that the operator supports.
    pub lacks_a_mode: bool,
    /// The release that the Go build information in the operator's image names.
    pub built_as: Option<BuiltAs>,
}

#[derive(Clone)]
pub struct BuiltAs {
    pub version: String,
    /// It is the main module's version, which Go takes from the commit's tag. Otherwise it is a
    /// variable that the linker was told to set.
    pub is_of_module: bool,
}

/// One run, in one install mode.
#[derive(Clone, Default)]
pub struct Trial {
    pub mode: Option<Mode>,
    /// Where the operator was installed.
    pub namespace: String,
    /// Empty for all namespaces.
    pub targets: Vec<String>,
    pub seconds: f64,
    pub requests: BTreeSet<Asked>,
    /// What its writes used without asking for it: the rules of roles, and its owners' finalizers.
    pub implied: Vec<OwnedRule>,
    /// It has created a ClusterRole that gathers the rules of others.
    pub has_aggregated: bool,
    pub denials: Vec<Denial>,
    pub install_refusals: Vec<Refusal>,
    pub example_refusals: Vec<Refusal>,
    pub crashes: Vec<Crash>,
    /// The examples that the operator acted on, such as ``Widget `sample` ``.
    pub reconciled: Vec<String>,
    pub untouched: Vec<String>,
    pub unready: Vec<Unready>,
    pub variations_tried: usize,
    /// The operator never saw these, since its schema or its webhook refused them.
    pub variations_refused: usize,
    pub variations_possible: usize,
    /// What the operator's author granted, and nothing asked for.
    pub unused: Vec<OwnedRule>,
    /// What a cluster would have run or called, and this trial did not.
    pub left_out: BTreeSet<String>,
    /// Why it cannot count as a pass.
    pub doubt: Option<String>,
}

impl Trials {
    /// Whether the lack of a finding shows that a fault is gone.
    pub fn are_whole(&self) -> bool {
        !self.lacks_a_mode && self.each.iter().all(Trial::is_whole)
    }
}

impl Trial {
    pub fn is_whole(&self) -> bool {
        self.doubt.is_none()
    }

    pub fn install(&self, platform: Platform) -> Install<'_> {
        Install {
            platform,
            mode: self.mode,
            namespace: &self.namespace,
            targets: self.targets.iter().map(String::as_str).collect(),
        }
    }

    /// The lists and watches of a resource, whether or not they were allowed.
    pub fn watches_of(&self, group: &str, resource: &str) -> impl Iterator<Item = &Asked> {
        self.requests.iter().filter(move |asked| {
            asked.is_watch_or_list() && asked.group == group && asked.resource == resource
        })
    }
}
