//! One rule that an account holds, where it holds, and where it came from.

use std::borrow::Cow;

use super::Scope;
use crate::kube::{Binding, PolicyRule};
use crate::operator::Operator;

pub struct Grant<'a> {
    pub rule: Cow<'a, PolicyRule<'a>>,
    pub scope: Scope<'a>,
    pub origin: Origin<'a>,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Permissions,
    /// `permissions`, which OLM copies to each target namespace.
    Copied,
    /// `permissions`, which OLM grants across the cluster in AllNamespaces.
    Lifted,
    ClusterPermissions,
    Shipped(&'a Binding<'a>),
    Olm,
    Everyone,
}

impl Grant<'_> {
    /// Whether the operator's author asked for it.
    pub fn is_authored(&self) -> bool {
        !matches!(self.origin, Origin::Olm | Origin::Everyone)
    }

    /// Whether it holds across the cluster in every install mode.
    pub fn is_always_cluster_wide(&self) -> bool {
        self.scope == Scope::Cluster && !matches!(self.origin, Origin::Lifted)
    }

    /// Whether it comes from the CSV's `permissions`, or where there is no CSV, from a Role.
    pub fn is_from_role(&self, operator: &Operator) -> bool {
        match self.origin {
            Origin::Permissions => true,
            Origin::Shipped(binding) => {
                operator.is_applied_directly() && !binding.names_cluster_role()
            }
            _ => false,
        }
    }

    /// Whether it is the same rule as `other`, word for word, and holds at least as widely.
    pub fn repeats(&self, other: &Grant) -> bool {
        self.rule.resources == other.rule.resources
            && self.rule.groups == other.rule.groups
            && self.rule.verbs == other.rule.verbs
            && self.rule.names == other.rule.names
            && self.rule.urls == other.rule.urls
            && self.scope.includes(other.scope)
    }
}

impl std::fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Permissions => "permissions",
            Self::Copied => "permissions, copied",
            Self::Lifted => "permissions, lifted",
            Self::ClusterPermissions => "clusterPermissions",
            Self::Shipped(binding) => return binding.object.fmt(f),
            Self::Olm => "added by OLM",
            Self::Everyone => "every account",
        })
    }
}
