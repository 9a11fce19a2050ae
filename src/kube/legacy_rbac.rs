//! What OpenShift's own RBAC objects mean in Kubernetes RBAC, by the conversion in
//! openshift-apiserver.

use super::{PolicyRule, Subject};
use crate::yaml::Node;

pub const GROUP: &str = "authorization.openshift.io";

/// The Kubernetes rules that a legacy role's rules become.
pub fn rules<'a>(written: impl Iterator<Item = PolicyRule<'a>>) -> Vec<PolicyRule<'a>> {
    let mut rules = Vec::new();
    for mut rule in written {
        // Kubernetes cannot express the restrictions, so the conversion drops the whole rule.
        if has_attribute_restrictions(&rule) {
            continue;
        }
        if rule.groups.is_empty() {
            rule.groups.push(implied_group(&rule));
        }
        if rule.urls.is_empty() {
            rules.push(rule);
            continue;
        }
        // A Kubernetes rule is for resources or for URLs, and never for both.
        let url_rule = PolicyRule {
            verbs: rule.verbs.clone(),
            urls: std::mem::take(&mut rule.urls),
            node: rule.node,
            ..PolicyRule::default()
        };
        if !rule.resources.is_empty() {
            rules.push(rule);
        }
        rules.push(url_rule);
    }
    rules
}

fn has_attribute_restrictions(rule: &PolicyRule) -> bool {
    rule.node
        .is_some_and(|node| node.get("attributeRestrictions").exists())
}

/// A rule that names no group is for the core group, unless it allows everything.
fn implied_group(rule: &PolicyRule) -> &'static str {
    let allows_everything = rule.verbs == ["*"]
        && rule.resources == ["*"]
        && rule.names.is_empty()
        && rule.urls.is_empty();
    if allows_everything { "*" } else { "" }
}

/// The kind of role that a legacy binding refers to. A written `kind` is ignored: the namespace
/// alone decides.
pub fn role_kind(role_ref: Node) -> &'static str {
    if role_ref.get("namespace").non_empty().is_some() {
        "Role"
    } else {
        "ClusterRole"
    }
}

/// The binding's `userNames` or `groupNames`. Either one replaces `subjects`, even if it is empty.
pub fn overriding_names(binding: Node<'_>) -> Option<Node<'_>> {
    let users = binding.get("userNames").existing();
    users.or_else(|| binding.get("groupNames").existing())
}

/// The Kubernetes subjects that a legacy binding has.
pub fn subjects(binding: Node<'_>) -> Vec<Subject<'_>> {
    if overriding_names(binding).is_none() {
        let written = binding.get("subjects").items();
        return written.map(converted_subject).collect();
    }
    let users = binding.get("userNames").items().map(named_user);
    let groups = binding.get("groupNames").items().map(named_group);
    users.chain(groups).collect()
}

/// An entry of `subjects`.
fn converted_subject(node: Node<'_>) -> Subject<'_> {
    let written = Subject::read(node);
    let kind = match written.kind {
        "SystemUser" | "User" => "User",
        "SystemGroup" | "Group" => "Group",
        _ => return written,
    };
    Subject {
        kind,
        namespace: "",
        ..written
    }
}

/// An entry of `userNames`, which may spell out a service account.
fn named_user(node: Node<'_>) -> Subject<'_> {
    match Subject::account_of_user(node.text()) {
        Some((namespace, name)) => Subject {
            kind: Subject::ACCOUNT,
            name,
            namespace,
            node,
        },
        None => Subject {
            kind: "User",
            name: node.text(),
            namespace: "",
            node,
        },
    }
}

/// An entry of `groupNames`.
fn named_group(node: Node<'_>) -> Subject<'_> {
    Subject {
        kind: "Group",
        name: node.text(),
        namespace: "",
        node,
    }
}
