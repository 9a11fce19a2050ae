//! What an operator needs and creates, gathered from its roles and its Go source.

mod compare;
mod creations;
mod go;
pub mod log;
pub mod marker;
mod need;
mod owned_rule;
pub mod roles;

pub use compare::{Comparer, Lack, Shortfall};
pub use creations::{Creations, Literal};
pub use need::{Evidence, Need, Observed, Place, Reach};
pub use owned_rule::OwnedRule;

use crate::text::Source;
use crate::yaml::File;

/// The files behind `--needs` or `--creates`.
#[derive(Default)]
pub struct Sources {
    pub manifests: Vec<File>,
    pub go: Vec<GoFile>,
}

pub struct GoFile {
    pub file: Source,
    /// The import path of its package, where a go.mod gives one.
    pub package: String,
    /// Outside the given path, and read only for the types and constants that it declares.
    pub is_library: bool,
}

/// A marker that yields no rule, and why.
pub struct LostMarker {
    pub place: Place,
    pub problem: String,
    /// What to change so that it does.
    pub cure: &'static str,
}

#[derive(Default)]
pub struct Needs {
    pub needs: Vec<Need>,
    pub lost_markers: Vec<LostMarker>,
    pub unresolved_watches: usize,
}

impl Needs {
    /// Whether nothing was found that a rule could speak of.
    pub fn is_empty(&self) -> bool {
        self.needs.is_empty() && self.lost_markers.is_empty() && self.unresolved_watches == 0
    }

    pub fn gather(sources: &Sources) -> Self {
        let mut found = go::Program::parse(&sources.go).needs();
        found.needs.extend(roles::needs_in(&sources.manifests));
        found
            .needs
            .sort_by(|left, right| left.evidence.cmp(&right.evidence));
        found
    }
}
