//! The roles and bindings that an operator creates while it runs.

use super::{OwnedRule, Place, Sources, go, roles};
use crate::kube::{Binding, Object, Role};
use crate::yaml::File;

/// A `PolicyRule` literal in Go source.
pub struct Literal {
    pub rule: OwnedRule,
    /// Whether it lands in a ClusterRole, when the source shows which kind of role it is for.
    pub is_cluster: Option<bool>,
    pub place: Place,
}

#[derive(Default)]
pub struct Creations {
    pub manifests: Vec<File>,
    pub literals: Vec<Literal>,
    pub unresolved_literals: usize,
}

impl Creations {
    pub fn roles(&self) -> Vec<Role<'_>> {
        roles::roles_in(&self.manifests)
    }

    pub fn bindings(&self) -> Vec<Binding<'_>> {
        Object::all_in(&self.manifests)
            .into_iter()
            .filter_map(Binding::read)
            .collect()
    }

    pub fn gather(sources: Sources) -> Self {
        Self {
            manifests: sources.manifests,
            ..go::Program::parse(&sources.go).creations()
        }
    }
}
