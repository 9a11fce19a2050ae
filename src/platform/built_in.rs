//! The roles that a cluster has before anything is installed.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Platform;
use crate::kube::PolicyRule;
use crate::text::table_rows;

/// The roles that Kubernetes's bootstrap policy binds to every service account.
const FOR_EVERYONE: [&str; 4] = [
    "system:basic-user",
    "system:discovery",
    "system:public-info-viewer",
    "system:service-account-issuer-discovery",
];

/// Roles of OpenShift's whose rules vary with the cluster. So do those that start with `system:`.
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

static ROLES: LazyLock<HashMap<&str, Vec<PolicyRule>>> = LazyLock::new(|| {
    let mut roles: HashMap<_, Vec<_>> = HashMap::new();
    for row in table_rows(include_str!("../data/roles.tsv")) {
        let [role, verbs, groups, resources, names, urls] = row[..] else {
            panic!("a row of roles.tsv has six columns")
        };
        roles.entry(role).or_default().push(PolicyRule {
            verbs: list(verbs),
            groups: list(groups),
            resources: list(resources),
            names: list(names),
            urls: list(urls),
            node: None,
        });
    }
    roles
});

/// The table writes the core group, whose name is empty, as `core`.
fn list(cell: &str) -> Vec<&str> {
    cell.split_terminator(',')
        .map(|item| if item == "core" { "" } else { item })
        .collect()
}

/// What is known of a role that the operator does not ship.
pub enum ProvidedRole {
    Known(&'static [PolicyRule<'static>]),
    /// The cluster may have it, with any rules.
    Unknown,
    Absent,
}

impl Platform {
    pub fn role(&self, name: &str) -> ProvidedRole {
        if let Some(rules) = ROLES.get(name) {
            ProvidedRole::Known(rules)
        } else if name.starts_with("system:") || OPENSHIFT.contains(&name) {
            ProvidedRole::Unknown
        } else {
            ProvidedRole::Absent
        }
    }

    /// The rules of a role that every Kubernetes has.
    pub fn rules_of(&self, name: &str) -> &'static [PolicyRule<'static>] {
        ROLES.get(name).map_or(&[], Vec::as_slice)
    }

    /// What every service account may do across the cluster.
    pub fn grants_to_all(&self) -> impl Iterator<Item = &'static PolicyRule<'static>> {
        FOR_EVERYONE.iter().flat_map(|name| self.rules_of(name))
    }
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
