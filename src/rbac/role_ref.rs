//! The rules behind a binding's role, aggregation included.

use std::borrow::Cow;

use crate::kube::{Binding, PolicyRule, Role, selector};
use crate::olm::Bundle;
use crate::platform::built_in;

#[derive(Default)]
pub struct ResolvedRole<'a> {
    pub rules: Vec<Cow<'a, PolicyRule<'a>>>,
    /// The cluster provides the role and its rules are not known here.
    pub is_opaque: bool,
}

/// `None` when the role is neither shipped nor provided by the cluster.
pub fn resolve_role<'a>(bundle: &'a Bundle<'a>, binding: &Binding<'a>) -> Option<ResolvedRole<'a>> {
    resolve_role_among(bundle, &[], binding)
}

/// As [`resolve_role`], with more roles that exist by then.
pub fn resolve_role_among<'a>(
    bundle: &'a Bundle<'a>,
    more: &'a [Role<'a>],
    binding: &Binding<'a>,
) -> Option<ResolvedRole<'a>> {
    let name = binding.role_name.text();
    let is_near = |role: &Role| {
        let namespaces = role
            .object
            .namespace()
            .non_empty()
            .zip(binding.object.namespace().non_empty());
        role.is_cluster
            || !bundle.is_plain()
            || namespaces.is_none_or(|(ours, theirs)| ours == theirs)
    };
    let is_named = |role: &&Role| {
        role.object.name == name && role.is_cluster == binding.names_cluster_role() && is_near(role)
    };
    let shipped = bundle.roles.iter().chain(more).rfind(is_named);
    let rules = match shipped {
        Some(role) => gathered(bundle, vec![role]),
        None if !built_in::is_provided(name) => return None,
        None => provided(bundle, name),
    };
    Some(ResolvedRole {
        is_opaque: shipped.is_none() && rules.is_empty(),
        rules,
    })
}

fn provided<'a>(bundle: &'a Bundle<'a>, name: &'a str) -> Vec<Cow<'a, PolicyRule<'a>>> {
    if let Some(constraint) = name.strip_prefix("system:openshift:scc:") {
        let rule = PolicyRule::new(
            &["use"],
            "security.openshift.io",
            "securitycontextconstraints",
        );
        return vec![Cow::Owned(PolicyRule {
            names: vec![constraint],
            ..rule
        })];
    }
    let mut rules: Vec<_> = built_in::rules(name)
        .unwrap_or(&[])
        .iter()
        .map(Cow::Borrowed)
        .collect();
    for level in built_in::aggregated_into(name) {
        let label = format!("rbac.authorization.k8s.io/aggregate-to-{level}");
        let labelled = bundle
            .roles
            .iter()
            .filter(|role| role.is_cluster && role.labels().entry(&label).text() == "true");
        rules.extend(gathered(bundle, labelled.collect()));
        // OLM makes these roles for each owned API.
        let verbs: &[&str] = match *level {
            "admin" => &["*"],
            "edit" => &["create", "update", "patch", "delete"],
            _ => &["get", "list", "watch"],
        };
        let owned = bundle.crds.iter().filter(|crd| crd.is_owned);
        rules.extend(owned.map(|crd| Cow::Owned(PolicyRule::new(verbs, crd.group, crd.plural))));
    }
    rules
}

/// The rules of `roles`. The aggregation controller overwrites an aggregated role's own rules.
fn gathered<'a>(
    bundle: &'a Bundle<'a>,
    mut roles: Vec<&'a Role<'a>>,
) -> Vec<Cow<'a, PolicyRule<'a>>> {
    let (mut rules, mut next) = (Vec::new(), 0);
    while let Some(&role) = roles.get(next) {
        next += 1;
        let Some(aggregation) = role.aggregation() else {
            rules.extend(role.rules.iter().map(Cow::Borrowed));
            continue;
        };
        for other in bundle.roles.iter().filter(|other| other.is_cluster) {
            let is_selected = aggregation
                .get("clusterRoleSelectors")
                .items()
                .any(|terms| selector::unmet(terms, other.labels()).is_none());
            if is_selected && !roles.iter().any(|known| std::ptr::eq(*known, other)) {
                roles.push(other);
            }
        }
    }
    rules
}
