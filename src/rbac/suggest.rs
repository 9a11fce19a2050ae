//! The smallest rules that grant a set of permissions, their YAML, and where they belong.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Access, Request, STANDARD_VERBS};
use crate::kube::{PolicyRule, Role};
use crate::olm::Permission;
use crate::operator::Operator;
use crate::yaml::{Change, File, Node, Route, scalar};

/// What the resources of one rule have in common. The fields' order is that of the rules.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RuleKey<'a> {
    is_url: bool,
    group: &'a str,
    names: Vec<&'a str>,
    verbs: Vec<&'a str>,
}

/// Merges verbs, then names, then resources, wherever that grants nothing more.
pub fn compact<'a>(requests: impl IntoIterator<Item = Request<'a>>) -> Vec<PolicyRule<'a>> {
    let mut verbs_of: BTreeMap<Request, BTreeSet<&str>> = BTreeMap::new();
    for request in requests {
        verbs_of
            .entry(Request {
                verb: "",
                ..request
            })
            .or_default()
            .insert(request.verb);
    }
    let mut resources_of: BTreeMap<RuleKey, Vec<&str>> = BTreeMap::new();
    let mut names_of: BTreeMap<(Request, Vec<&str>), Vec<&str>> = BTreeMap::new();
    for (target, verbs) in verbs_of {
        let verbs = verbs
            .into_iter()
            .sorted_by_key(|verb| usual_place(verb))
            .collect();
        if target.name.is_empty() {
            let key = RuleKey {
                is_url: target.is_url,
                group: target.group,
                names: Vec::new(),
                verbs,
            };
            resources_of.entry(key).or_default().push(target.resource);
        } else {
            names_of
                .entry((Request { name: "", ..target }, verbs))
                .or_default()
                .push(target.name);
        }
    }
    for ((target, verbs), names) in names_of {
        let key = RuleKey {
            is_url: target.is_url,
            group: target.group,
            names,
            verbs,
        };
        resources_of.entry(key).or_default().push(target.resource);
    }
    resources_of
        .into_iter()
        .map(|(key, resources)| key.into_rule(resources))
        .collect()
}

fn usual_place(verb: &str) -> usize {
    STANDARD_VERBS
        .iter()
        .position(|&known| known == verb)
        .unwrap_or(STANDARD_VERBS.len())
}

impl<'a> RuleKey<'a> {
    fn into_rule(self, resources: Vec<&'a str>) -> PolicyRule<'a> {
        if self.is_url {
            return PolicyRule {
                verbs: self.verbs,
                urls: resources,
                ..PolicyRule::default()
            };
        }
        PolicyRule {
            verbs: self.verbs,
            groups: vec![self.group],
            resources,
            names: self.names,
            ..PolicyRule::default()
        }
    }
}

/// A rule's lists that are not empty, by their keys.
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
    let mut lines = Vec::new();
    for rule in rules {
        for (at, (field, list)) in fields(rule).enumerate() {
            let lead = if at == 0 { "- " } else { "  " };
            let items = list.iter().map(|item| scalar(item)).join(", ");
            lines.push(format!("{indent}{lead}{field}: [{items}]"));
        }
    }
    lines.join("\n")
}

pub fn rule_json(rule: &PolicyRule) -> Value {
    fields(rule)
        .map(|(field, list)| (field, json!(list)))
        .collect()
}

/// An entry for a CSV's `permissions` or `clusterPermissions`, or with no CSV, rules for a role.
pub fn addition<'a>(
    operator: &Operator,
    account: &str,
    is_cluster: bool,
    requests: impl IntoIterator<Item = Request<'a>>,
) -> String {
    let rules = compact(requests);
    if operator.is_applied_directly() {
        return format!("rules:\n{}", rules_yaml(&rules, ""));
    }
    format!(
        "{}:\n- serviceAccountName: {}\n  rules:\n{}",
        Permission::list_name(is_cluster),
        scalar(account),
        rules_yaml(&rules, "  ")
    )
}

/// Where a new rule for an account belongs.
pub struct Home<'a> {
    pub account: &'a str,
    pub is_cluster: bool,
    /// For a sentence, such as "the Role `manager`".
    pub name: String,
    /// What a finding points at, if it exists yet.
    pub node: Option<Node<'a>>,
    /// The CSV's install spec, or the role.
    holder: Option<Node<'a>>,
    is_in_csv: bool,
}

impl<'a> Home<'a> {
    pub fn of(operator: &'a Operator, access: &'a Access, is_cluster: bool) -> Self {
        let mut home = Self {
            account: access.account,
            is_cluster,
            name: String::new(),
            node: None,
            holder: None,
            is_in_csv: !operator.is_applied_directly(),
        };
        if home.is_in_csv {
            let list = Permission::list_name(is_cluster);
            home.name = format!("`{list}`");
            home.holder = operator.bundle().map(|bundle| bundle.csv.install_spec());
            home.node = home.holder.and_then(|spec| spec.get(list).existing());
        } else if let Some(role) = main_role(operator, access, is_cluster) {
            home.name = format!("the {}", role.object);
            home.holder = Some(role.object.node);
            home.node = Some(role.object.name_node());
        } else {
            let kind = if is_cluster { "ClusterRole" } else { "Role" };
            home.name = format!("a {kind} bound to `{}`", access.account);
        }
        home
    }

    /// The file that [`Self::insertion`] changes.
    pub fn file(&self) -> Option<&'a File> {
        Some(self.holder?.file)
    }

    /// The change that adds the rules of [`addition`].
    pub fn insertion(&self, requests: &[Request]) -> Option<Change> {
        let mut route = Route::to(self.holder?)?;
        if self.is_in_csv {
            route = route
                .key(Permission::list_name(self.is_cluster))
                .item_with("serviceAccountName", self.account);
        }
        let rules = compact(requests.iter().copied());
        Some(Change::prepend(
            route.key("rules"),
            rules.iter().map(rule_json).collect(),
        ))
    }
}

/// The largest of the roles that plain manifests bind to an account.
fn main_role<'a>(
    operator: &'a Operator,
    access: &Access,
    is_cluster: bool,
) -> Option<&'a Role<'a>> {
    let bindings = operator
        .grants
        .bindings
        .iter()
        .filter(|binding| {
            binding.is_cluster == is_cluster
                && binding.reaches(operator, access.account, access.home)
        })
        .collect_vec();
    let bound = operator.grants.roles.iter().filter(|role| {
        bindings.iter().any(|binding| {
            binding.role_name.text() == role.object.name
                && binding.names_cluster_role() == role.is_cluster
        })
    });
    bound.max_by_key(|role| role.rules.len())
}
