//! The resources that Kubernetes, OpenShift and OLM serve.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Release;
use crate::text::table_rows;

/// One version of one kind.
pub struct Resource {
    pub group: &'static str,
    pub version: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
    pub is_namespaced: bool,
    pub is_kubernetes: bool,
    /// The first release without this version.
    pub removed: Option<Release>,
    pub replacement: &'static str,
    pub go_package: &'static str,
    pub short_names: &'static str,
}

pub static ALL: LazyLock<Vec<Resource>> = LazyLock::new(|| {
    table_rows(include_str!("../data/resources.tsv"))
        .map(|row| Resource {
            group: row[0],
            version: row[1],
            replacement: row[8],
            kind: row[2],
            plural: row[3],
            is_namespaced: row[4] == "Namespaced",
            is_kubernetes: row[5] == "kubernetes",
            removed: Release::parse(row[7])
                .filter(|&release| release <= Release::NEWEST_KUBERNETES),
            go_package: row[10],
            short_names: row[9],
        })
        .collect()
});

type Index = HashMap<&'static str, Vec<&'static Resource>>;

fn index_by(key: fn(&Resource) -> &'static str) -> Index {
    let mut index = Index::new();
    for resource in ALL.iter() {
        index.entry(key(resource)).or_default().push(resource);
    }
    index
}

/// Every group's resources of this name.
pub fn named(plural: &str) -> &'static [&'static Resource] {
    static INDEX: LazyLock<Index> = LazyLock::new(|| index_by(|resource| resource.plural));
    INDEX.get(plural).map_or(&[], Vec::as_slice)
}

pub fn in_group(group: &str) -> &'static [&'static Resource] {
    static INDEX: LazyLock<Index> = LazyLock::new(|| index_by(|resource| resource.group));
    INDEX.get(group).map_or(&[], Vec::as_slice)
}

pub fn find(group: &str, plural: &str) -> Option<&'static Resource> {
    named(plural)
        .iter()
        .find(|resource| resource.group == group)
        .copied()
}

/// The Kubernetes release that removed a resource's last version.
pub fn gone_since(group: &str, resource: &str) -> Option<Release> {
    let versions = named(without_subresource(resource))
        .iter()
        .filter(|known| known.group == group && known.is_kubernetes);
    versions
        .map(|known| known.removed)
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .max()
}

/// Pairs that discovery does not list and that the authorizer is asked about all the same, now or in the past.
const VIRTUAL: &[(&str, &str)] = &[
    ("", "users"),
    ("", "groups"),
    ("", "securitycontextconstraints"),
    ("authentication.k8s.io", "userextras"),
    ("authentication.k8s.io", "uids"),
    ("authentication.k8s.io", "users"),
    ("authentication.k8s.io", "groups"),
    ("authentication.k8s.io", "serviceaccounts"),
    ("authentication.k8s.io", "nodes"),
    ("certificates.k8s.io", "signers"),
    ("extensions", "replicationcontrollers"),
];

pub fn is_known(group: &str, plural: &str) -> bool {
    find(group, plural).is_some() || VIRTUAL.contains(&(group, plural))
}

/// Whether a pair is sure to match nothing. Kubernetes' own groups take no new resources, and a CRD's group has a dot.
pub fn names_nothing(group: &str, resource: &str) -> bool {
    let plural = without_subresource(resource);
    let is_closed = in_group(group)
        .first()
        .map_or(!group.contains('.'), |resource| resource.is_kubernetes);
    group.contains('/')
        || is_closed && group != "*" && !["", "*"].contains(&plural) && !is_known(group, plural)
}

/// `pods` of `pods/log`.
pub fn without_subresource(resource: &str) -> &str {
    resource
        .split_once('/')
        .map_or(resource, |(plural, _)| plural)
}

/// As kubectl writes it: `pods`, `deployments.apps`, `deployments.apps/scale`.
pub fn qualified(group: &str, resource: &str) -> String {
    let plural = without_subresource(resource);
    if group.is_empty() {
        resource.to_owned()
    } else {
        format!("{plural}.{group}{}", &resource[plural.len()..])
    }
}
