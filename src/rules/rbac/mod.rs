pub(super) mod cluster_resource_in_role;
pub(super) mod dangling_role_ref;
pub(super) mod leader_election_not_granted;
pub(super) mod legacy_rbac_group;
pub(super) mod no_deployment;
pub(super) mod owned_crd_not_granted;
pub(super) mod permission_dropped;
pub(super) mod rule_invalid;
pub(super) mod service_account_unbound;
pub(super) mod unknown_resource;
pub(super) mod unknown_verb;

use super::Family;
use crate::operator::Operator;
use crate::outcome::Severity;

pub const FAMILY: Family = Family {
    title: "RBAC",
    profiles: &[],
    rules: &[
        &rule_invalid::RULE,
        &service_account_unbound::RULE,
        &owned_crd_not_granted::RULE,
        &cluster_resource_in_role::RULE,
        &permission_dropped::RULE,
        &leader_election_not_granted::RULE,
        &unknown_resource::RULE,
        &unknown_verb::RULE,
        &dangling_role_ref::RULE,
        &legacy_rbac_group::RULE,
        &no_deployment::RULE,
    ],
};

/// That nothing grants something is proven only when every shipped file was read.
pub fn error_if_complete(operator: &Operator) -> Severity {
    if operator.is_complete() {
        Severity::Error
    } else {
        Severity::Warning
    }
}
