//! CRDs that take any object, in place of the APIs of a platform or of another operator.

use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Api, ApiError, items, text};
use crate::kube::GroupVersion;
use crate::operator::Operator;
use crate::platform::resources::{self, Resource};

const SERVED_WITHIN: Duration = Duration::from_secs(10);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StandInApi {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    pub is_namespaced: bool,
}

impl StandInApi {
    pub fn crd_name(&self) -> String {
        format!("{}.{}", self.plural, self.group)
    }

    pub fn of_resource(resource: &Resource) -> Self {
        Self {
            group: resource.group.to_owned(),
            version: resource.version.to_owned(),
            kind: resource.kind.to_owned(),
            plural: resource.plural.to_owned(),
            is_namespaced: resource.is_namespaced,
        }
    }

    /// `None` for a kind that is Kubernetes's or the operator's own to serve.
    pub fn of_kind(api_version: &str, kind: &str, operator: &Operator) -> Option<Self> {
        let GroupVersion { group, version } = GroupVersion::parse(api_version);
        let mut built_in = resources::in_group(group).iter();
        let mut shipped = operator.shipped_crds();
        if !group.contains('.')
            || built_in.any(|resource| resource.is_kubernetes)
            || shipped.any(|(crd, _)| crd.group == group && crd.kind == kind)
        {
            return None;
        }
        if let Some(resource) = resources::kind_in(group, version, kind) {
            return Some(Self::of_resource(resource));
        }
        // Nothing states its scope.
        let is_named_for_cluster = kind != "Cluster" && kind.starts_with("Cluster");
        let plural = plural(group, kind, operator);
        Some(Self {
            group: group.to_owned(),
            version: version.to_owned(),
            kind: kind.to_owned(),
            is_namespaced: !is_named_for_cluster || is_granted_in_role(group, &plural, operator),
            plural,
        })
    }
}

fn is_granted_in_role(group: &str, plural: &str, operator: &Operator) -> bool {
    let permissions = operator
        .grants
        .permissions
        .iter()
        .filter(|one| !one.is_cluster);
    let roles = operator.grants.roles.iter().filter(|role| !role.is_cluster);
    let mut rules = permissions
        .flat_map(|one| &one.rules)
        .chain(roles.flat_map(|role| &role.rules));
    rules.any(|rule| rule.groups.contains(&group) && rule.lists_resource(group, plural))
}

/// The operator's rules know an irregular plural better. A wrong one would be denied.
fn plural(group: &str, kind: &str, operator: &Operator) -> String {
    let regular = resources::plural_of(kind);
    let singular = kind.to_ascii_lowercase();
    let spellings = [
        regular.clone(),
        format!("{singular}es"),
        format!("{singular}s"),
        singular,
    ];
    let granted = spellings.into_iter().find(|spelling| {
        let mut rules = operator.written_rules();
        rules.any(|rule| rule.groups.contains(&group) && rule.resources.contains(&&spelling[..]))
    });
    granted.unwrap_or(regular)
}

/// One that the server refuses, or that has been served already, is left as it is.
pub fn serve(api: &Api, wanted: &[StandInApi]) {
    let by_name = wanted.iter().into_group_map_by(|api| api.crd_name());
    let crds = by_name
        .iter()
        .map(|(name, versions)| crd(name, versions))
        .collect_vec();
    // Most of each request is a wait for etcd.
    let created: Vec<Value> = thread::scope(|scope| {
        let shares = crds.chunks(crds.len().div_ceil(4).max(1)).map(|share| {
            scope.spawn(|| share.iter().flat_map(|crd| api.create(crd)).collect_vec())
        });
        let shares = shares.collect_vec().into_iter();
        shares.flat_map(|share| share.join()).flatten().collect()
    });
    wait_until_served(api, &created);
}

fn crd(name: &str, versions: &[&StandInApi]) -> Value {
    let first = versions[0];
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let versions = versions.iter().map(|api| &api.version).unique();
    let versions = versions.map(|version| {
        json!({
            "name": version,
            "served": true,
            "storage": *version == first.version,
            "schema": {"openAPIV3Schema": schema},
            "subresources": {"status": {}},
        })
    });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": name, "annotations": {"api-approved.kubernetes.io": "unapproved"}},
        "spec": {
            "group": first.group,
            "names": {"kind": first.kind, "plural": first.plural},
            "scope": if first.is_namespaced { "Namespaced" } else { "Cluster" },
            "versions": versions.collect_vec(),
        },
    })
}

/// For five seconds after a CRD is established, the server holds up each create for two, to let
/// other servers catch up. There are none here.
pub fn backdate(api: &Api, crd_name: &str) -> Result<(), ApiError> {
    let path = api.path_of_crd(crd_name)?;
    let mut conditions = items(&api.get(&path)?["status"]["conditions"]).to_vec();
    for condition in &mut conditions {
        condition["lastTransitionTime"] = "2020-01-01T00:00:00Z".into();
    }
    let status = json!({"conditions": conditions});
    api.set_status(&path, &status).map(drop)
}

/// One that is never served shows as an error when it is used.
pub fn wait_until_served(api: &Api, crds: &[Value]) {
    let start = Instant::now();
    for crd in crds {
        let spec = &crd["spec"];
        let versions = items(&spec["versions"]).iter();
        for version in versions.filter(|version| version["served"] == true) {
            let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
            while api
                .kind(&api_version, text(&spec["names"]["kind"]))
                .is_err()
                && start.elapsed() < SERVED_WITHIN
            {
                thread::sleep(Duration::from_millis(20));
            }
        }
    }
}
