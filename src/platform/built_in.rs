//! The roles that a cluster has before anything is installed.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::kube::PolicyRule;
use crate::text::table_rows;

/// The roles that are bound to every service account.
pub const FOR_EVERYONE: [&str; 4] = [
    "system:basic-user",
    "system:discovery",
    "system:public-info-viewer",
    "system:service-account-issuer-discovery",
];

/// OpenShift's roles, whose rules vary with the cluster, apart from those that start with `system:`.
const OPENSHIFT: &[&str] = &[
    "basic-user",
    "cluster-debugger",
    "cluster-monitoring-metrics-api",
    "cluster-monitoring-operator",
    "cluster-monitoring-view",
    "cluster-reader",
    "cluster-status",
    "monitoring-edit",
    "monitoring-rules-edit",
    "monitoring-rules-view",
    "registry-admin",
    "registry-editor",
    "registry-viewer",
    "self-access-reviewer",
    "self-provisioner",
    "storage-admin",
    "sudoer",
];

pub fn rules(role: &str) -> Option<&'static [PolicyRule<'static>]> {
    static ROLES: LazyLock<HashMap<&str, Vec<PolicyRule>>> = LazyLock::new(|| {
        let mut roles: HashMap<_, Vec<_>> = HashMap::new();
        for row in table_rows(include_str!("../data/roles.tsv")) {
            let list = |column: usize| -> Vec<&'static str> {
                row[column]
                    .split_terminator(',')
                    .map(|item| if item == "core" { "" } else { item })
                    .collect()
            };
            let (verbs, groups, resources, names, urls) =
                (list(1), list(2), list(3), list(4), list(5));
            roles.entry(row[0]).or_default().push(PolicyRule {
                verbs,
                groups,
                resources,
                names,
                urls,
                node: None,
            });
        }
        roles
    });
    ROLES.get(role).map(Vec::as_slice)
}

pub fn is_provided(role: &str) -> bool {
    role.starts_with("system:") || OPENSHIFT.contains(&role) || rules(role).is_some()
}

/// The roles whose contents end up in `role`: view aggregates into edit, and edit into admin.
pub fn aggregated_into(role: &str) -> &'static [&'static str] {
    match role {
        "admin" => &["admin", "edit", "view"],
        "edit" => &["edit", "view"],
        "view" => &["view"],
        _ => &[],
    }
}
