//! The smallest rules that grant a set of permissions, and their YAML.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Access, Request, STANDARD_VERBS};
use crate::kube::{PolicyRule, Role};
use crate::olm::Bundle;
use crate::yaml::edit::{self, Edit};
use crate::yaml::{Node, scalar};

pub fn compact<'a>(requests: impl IntoIterator<Item = Request<'a>>) -> Vec<PolicyRule<'a>> {
    let mut verbs_of: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for request in requests {
        let order = STANDARD_VERBS
            .iter()
            .position(|&verb| verb == request.verb)
            .unwrap_or(usize::MAX);
        let key = (
            request.is_url,
            request.group,
            request.name,
            request.resource,
        );
        verbs_of
            .entry(key)
            .or_default()
            .insert((order, request.verb));
    }
    let mut names_of: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((is_url, group, name, resource), verbs) in verbs_of {
        let verbs = verbs.into_iter().map(|(_, verb)| verb).collect_vec();
        let names = names_of
            .entry((is_url, group, resource, !name.is_empty(), verbs))
            .or_default();
        names.extend(Some(name).filter(|name| !name.is_empty()));
    }
    let mut resources_of: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((is_url, group, resource, _, verbs), names) in names_of {
        resources_of
            .entry((is_url, group, names, verbs))
            .or_default()
            .push(resource);
    }
    let rules = resources_of
        .into_iter()
        .map(|((is_url, group, names, verbs), resources)| match is_url {
            true => PolicyRule {
                verbs,
                urls: resources,
                ..PolicyRule::default()
            },
            false => PolicyRule {
                verbs,
                groups: vec![group],
                resources,
                names,
                ..PolicyRule::default()
            },
        });
    rules.collect()
}

fn fields<'r>(rule: &'r PolicyRule) -> impl Iterator<Item = (&'static str, &'r Vec<&'r str>)> {
    let lists = [
        ("apiGroups", &rule.groups),
        ("resources", &rule.resources),
        ("resourceNames", &rule.names),
        ("nonResourceURLs", &rule.urls),
        ("verbs", &rule.verbs),
    ];
    lists.into_iter().filter(|(_, list)| !list.is_empty())
}

/// The items of a `rules:` list.
pub fn rules_yaml(rules: &[PolicyRule], indent: &str) -> String {
    let item = |rule: &PolicyRule| {
        let mut lines = fields(rule).map(|(field, list)| {
            format!("{field}: [{}]", list.iter().map(|s| scalar(s)).join(", "))
        });
        format!("{indent}- {}", lines.join(&format!("\n{indent}  ")))
    };
    rules.iter().map(item).join("\n")
}

fn csv_list(is_cluster: bool) -> &'static str {
    if is_cluster {
        "clusterPermissions"
    } else {
        "permissions"
    }
}

/// An entry for a CSV's `permissions` or `clusterPermissions`, or in plain manifests, rules for a role.
pub fn addition<'a>(
    bundle: &Bundle,
    account: &str,
    is_cluster: bool,
    requests: impl IntoIterator<Item = Request<'a>>,
) -> String {
    let rules = compact(requests);
    if bundle.is_plain() {
        return format!("rules:\n{}", rules_yaml(&rules, ""));
    }
    format!(
        "{}:\n- serviceAccountName: {}\n  rules:\n{}",
        csv_list(is_cluster),
        scalar(account),
        rules_yaml(&rules, "  ")
    )
}

/// A rule as it is written in a manifest.
pub fn rule_json(rule: &PolicyRule) -> Value {
    fields(rule)
        .map(|(field, list)| (field, json!(list)))
        .collect()
}

/// The edit that makes [`addition`].
pub fn insertion(
    bundle: &Bundle,
    account: &str,
    is_cluster: bool,
    requests: Vec<Request>,
) -> Option<Edit> {
    let rules = compact(requests).iter().map(rule_json).collect_vec();
    if bundle.is_plain() {
        let home = bundle
            .namespace_of(account)
            .unwrap_or(super::Install::ANY_NAMESPACE);
        return edit::prepend(
            main_role(bundle, account, home, is_cluster)?
                .object
                .node
                .get("rules"),
            &rules,
        );
    }
    let (strategy, name) = (bundle.spec("install.spec"), csv_list(is_cluster));
    let entry = json!({"serviceAccountName": account, "rules": rules});
    match strategy
        .get(name)
        .items()
        .find(|entry| entry.get("serviceAccountName").text() == account)
    {
        Some(own) => edit::prepend(own.get("rules"), &rules),
        None => edit::prepend(strategy.get(name), std::slice::from_ref(&entry)).or_else(|| {
            edit::set(strategy, name, name, &json!([entry]))
                .filter(|_| !strategy.get(name).exists())
        }),
    }
}

/// The largest of the roles that plain manifests bind to an account.
fn main_role<'b, 'a>(
    bundle: &'b Bundle<'a>,
    account: &str,
    home: &str,
    is_cluster: bool,
) -> Option<&'b Role<'a>> {
    let bindings = bundle.bindings.iter().filter(|binding| {
        binding.is_cluster == is_cluster && binding.reaches(bundle, account, home)
    });
    let bound = bindings
        .map(|binding| (binding.role_name.text(), binding.names_cluster_role()))
        .collect_vec();
    bundle
        .roles
        .iter()
        .filter(|role| bound.contains(&(role.object.name, role.is_cluster)))
        .max_by_key(|role| role.rules.len())
}

/// Where a new rule for an account belongs.
pub struct Home<'a> {
    pub name: String,
    pub node: Option<Node<'a>>,
}

impl<'a> Home<'a> {
    pub fn of(bundle: &Bundle<'a>, access: &Access, is_cluster: bool) -> Self {
        if !bundle.is_plain() {
            let list = csv_list(is_cluster);
            return Self {
                name: format!("`{list}`"),
                node: bundle.spec("install.spec").get(list).existing(),
            };
        }
        match main_role(bundle, access.account, access.home, is_cluster) {
            Some(role) => Self {
                name: format!("the {}", role.object),
                node: Some(role.object.node.at("metadata.name")),
            },
            None => Self {
                name: format!(
                    "a {} bound to `{}`",
                    if is_cluster { "ClusterRole" } else { "Role" },
                    access.account
                ),
                node: None,
            },
        }
    }
}
