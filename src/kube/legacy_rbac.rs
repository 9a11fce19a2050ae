//! What OpenShift's own RBAC objects mean in Kubernetes RBAC, by the conversion in openshift-apiserver.

use super::{PolicyRule, Subject};
use crate::yaml::Node;

pub const GROUP: &str = "authorization.openshift.io";

pub fn rules<'a>(written: impl Iterator<Item = PolicyRule<'a>>) -> Vec<PolicyRule<'a>> {
    let mut rules = Vec::new();
    for mut rule in written.filter(|rule| {
        !rule
            .node
            .is_some_and(|node| node.get("attributeRestrictions").exists())
    }) {
        let urls = std::mem::take(&mut rule.urls);
        let url_rule = PolicyRule {
            verbs: rule.verbs.clone(),
            urls,
            node: rule.node,
            ..PolicyRule::default()
        };
        if !rule.resources.is_empty() || url_rule.urls.is_empty() {
            if rule.groups.is_empty() {
                let is_bare_wildcard = rule.verbs == ["*"]
                    && rule.resources == ["*"]
                    && rule.names.is_empty()
                    && url_rule.urls.is_empty();
                rule.groups.push(if is_bare_wildcard { "*" } else { "" });
            }
            rules.push(rule);
        }
        if !url_rule.urls.is_empty() {
            rules.push(url_rule);
        }
    }
    rules
}

/// A written `kind` is ignored: the namespace alone decides.
pub fn role_kind(role_ref: Node) -> &'static str {
    if role_ref.get("namespace").non_empty().is_some() {
        "Role"
    } else {
        "ClusterRole"
    }
}

/// `userNames` or `groupNames`, even an empty one, replaces `subjects`.
pub fn overriding_names(binding: Node<'_>) -> Option<Node<'_>> {
    binding
        .get("userNames")
        .existing()
        .or(binding.get("groupNames").existing())
}

pub fn subjects(binding: Node<'_>) -> Vec<Subject<'_>> {
    if overriding_names(binding).is_none() {
        let subjects = binding.get("subjects").items().map(Subject::read);
        return subjects
            .map(|subject| match subject.kind {
                "SystemUser" | "User" => Subject {
                    kind: "User",
                    namespace: "",
                    ..subject
                },
                "SystemGroup" | "Group" => Subject {
                    kind: "Group",
                    namespace: "",
                    ..subject
                },
                _ => subject,
            })
            .collect();
    }
    let users =
        binding
            .get("userNames")
            .items()
            .map(|node| match Subject::account_of_user(node.text()) {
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
            });
    let groups = binding.get("groupNames").items();
    users
        .chain(groups.map(|node| Subject {
            kind: "Group",
            name: node.text(),
            namespace: "",
            node,
        }))
        .collect()
}
