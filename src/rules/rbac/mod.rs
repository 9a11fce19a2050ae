family!(
    "RBAC":
    rule_invalid,
    service_account_unbound,
    owned_crd_not_granted,
    cluster_resource_in_role,
    permission_dropped,
    leader_election_not_granted,
    unknown_resource,
    unknown_verb,
    dangling_role_ref,
    legacy_rbac_group,
    no_deployment,
);

use crate::finding::Severity;
use crate::model::Bundle;

/// That nothing grants something is proven only when every shipped file was read.
pub fn error_if_complete(bundle: &Bundle) -> Severity {
    if bundle.is_complete() { Severity::Error } else { Severity::Warning }
}
