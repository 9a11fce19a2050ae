//! The roles that a cluster has before anything is installed.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Distribution, Platform};
use crate::kube::PolicyRule;
use crate::text::table_rows;

/// The roles that Kubernetes's bootstrap policy binds to every service account.
const FOR_EVERYONE: [&str; 4] = [
    "system:basic-user",
    "system:discovery",
    "system:public-info-viewer",
    "system:service-account-issuer-discovery",
];

/// Roles of OpenShift's that hold more than the table has, since each of the cluster's own
/// operators may add to them, or since their rules are not in it at all.
const OPEN_ENDED: [&str; 4] = [
    "cluster-monitoring-metrics-api",
    "cluster-monitoring-operator",
    "cluster-reader",
    "storage-admin",
];

type Roles = HashMap<&'static str, Vec<PolicyRule<'static>>>;

const KUBERNETES_TABLE: &str = include_str!("../data/roles.tsv");
const OPENSHIFT_TABLE: &str = include_str!("../data/openshift/roles.tsv");

static ON_KUBERNETES: LazyLock<Roles> = LazyLock::new(|| roles_in(&[KUBERNETES_TABLE]));
static ON_OPENSHIFT: LazyLock<Roles> =
    LazyLock::new(|| roles_in(&[KUBERNETES_TABLE, OPENSHIFT_TABLE]));

fn roles_in(tables: &[&'static str]) -> Roles {
    let mut roles = Roles::new();
    for row in tables.iter().copied().flat_map(table_rows) {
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
}

/// A role that every service account is bound to.
pub struct CommonGrant {
    pub rules: &'static [PolicyRule<'static>],
    pub reach: Reach,
}

#[derive(Clone, Copy)]
pub enum Reach {
    Cluster,
    OwnNamespace,
    Namespace(&'static str),
}

static COMMON_ON_KUBERNETES: LazyLock<Vec<CommonGrant>> = LazyLock::new(|| {
    let grants = FOR_EVERYONE.iter().map(|role| CommonGrant {
        rules: &ON_KUBERNETES[role],
        reach: Reach::Cluster,
    });
    grants.collect()
});

static ADDED_BY_OPENSHIFT: LazyLock<Vec<CommonGrant>> = LazyLock::new(|| {
    let rows = table_rows(include_str!("../data/openshift/bindings.tsv"));
    let grants = rows.map(|row| CommonGrant {
        rules: &ON_OPENSHIFT[row[0]],
        reach: match row[1] {
            "*" => Reach::Cluster,
            "." => Reach::OwnNamespace,
            namespace => Reach::Namespace(namespace),
        },
    });
    grants.collect()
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
    /// The cluster may have it, with these rules and any others.
    Unknown(&'static [PolicyRule<'static>]),
    Absent,
}

impl Platform {
    pub fn role(&self, name: &str) -> ProvidedRole {
        let known = self.rules_of(name);
        let may_be_openshift = self.distribution != Some(Distribution::Kubernetes);
        if may_be_openshift && OPEN_ENDED.contains(&name) {
            ProvidedRole::Unknown(known)
        } else if !known.is_empty() {
            ProvidedRole::Known(known)
        } else if name.starts_with("system:")
            || (may_be_openshift && ON_OPENSHIFT.contains_key(name))
        {
            ProvidedRole::Unknown(&[])
        } else {
            ProvidedRole::Absent
        }
    }

    /// The rules that a role of the platform's is known to have.
    pub fn rules_of(&self, name: &str) -> &'static [PolicyRule<'static>] {
        let roles = match self.judged_as() {
            Distribution::Kubernetes => &*ON_KUBERNETES,
            Distribution::OpenShift => &*ON_OPENSHIFT,
        };
        roles.get(name).map_or(&[], Vec::as_slice)
    }

    /// What every service account may do.
    pub fn grants_to_all(&self) -> impl Iterator<Item = &'static CommonGrant> + use<> {
        let added: &[CommonGrant] = if self.is_openshift() {
            &ADDED_BY_OPENSHIFT
        } else {
            &[]
        };
        COMMON_ON_KUBERNETES.iter().chain(added)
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
