//! The rules behind a binding's role, aggregation included.

use std::borrow::Cow;

use crate::kube::{Binding, PolicyRule, Role, selector};
use crate::operator::Operator;
use crate::platform::{Platform, ProvidedRole, aggregated_into};

type Rules<'a> = Vec<Cow<'a, PolicyRule<'a>>>;

pub enum BoundRole<'a> {
    Known(Rules<'a>),
    /// The cluster provides it, and it may have more rules than these.
    Unknown(Rules<'a>),
    /// It is neither shipped nor provided by the cluster.
    Absent,
}

/// `created` are roles that exist by then, beside those that the operator ships.
pub fn bound_role<'a>(
    operator: &'a Operator<'a>,
    platform: &Platform,
    created: &'a [Role<'a>],
    binding: &Binding<'a>,
) -> BoundRole<'a> {
    // Of two roles with one name, the one that is applied last stands.
    let mut roles = operator.grants.roles.iter().chain(created);
    if let Some(role) = roles.rfind(|role| is_named_by(binding, role, operator)) {
        return BoundRole::Known(with_aggregated(operator, vec![role]));
    }
    let name = binding.role_name.text();
    // OpenShift makes one such role for each security context constraint.
    if let Some(constraint) = name.strip_prefix("system:openshift:scc:") {
        let mut rule = PolicyRule::new(
            &["use"],
            "security.openshift.io",
            "securitycontextconstraints",
        );
        rule.names.push(constraint);
        return BoundRole::Known(vec![Cow::Owned(rule)]);
    }
    match platform.role(name) {
        ProvidedRole::Known(built_in) => {
            let mut rules: Rules = built_in.iter().map(Cow::Borrowed).collect();
            for level in aggregated_into(name) {
                rules.extend(added_to_level(operator, level));
            }
            BoundRole::Known(rules)
        }
        ProvidedRole::Unknown(known) => {
            BoundRole::Unknown(known.iter().map(Cow::Borrowed).collect())
        }
        ProvidedRole::Absent => BoundRole::Absent,
    }
}

fn is_named_by(binding: &Binding, role: &Role, operator: &Operator) -> bool {
    if role.object.name != binding.role_name.text()
        || role.is_cluster != binding.names_cluster_role()
    {
        return false;
    }
    // OLM puts all of a bundle's objects in one namespace.
    if role.is_cluster || !operator.is_applied_directly() {
        return true;
    }
    match (
        role.object.namespace().non_empty(),
        binding.object.namespace().non_empty(),
    ) {
        (Some(of_role), Some(of_binding)) => of_role == of_binding,
        _ => true,
    }
}

/// What the install adds to the cluster's `admin`, `edit` or `view`.
fn added_to_level<'a>(operator: &'a Operator<'a>, level: &str) -> Rules<'a> {
    let label = format!("rbac.authorization.k8s.io/aggregate-to-{level}");
    let roles = operator.grants.roles.iter();
    let labelled =
        roles.filter(|role| role.is_cluster && role.labels().entry(&label).text() == "true");
    let mut rules = with_aggregated(operator, labelled.collect());
    rules.extend(added_by_olm(operator, level).into_iter().map(Cow::Owned));
    rules
}

/// OLM makes a role for each owned API that adds it to `admin`, `edit` or `view`.
pub fn added_by_olm<'a>(operator: &Operator<'a>, level: &str) -> Vec<PolicyRule<'a>> {
    let verbs: &[&str] = match level {
        "admin" => &["*"],
        "edit" => &["create", "update", "patch", "delete"],
        _ => &["get", "list", "watch"],
    };
    let owned = operator.crds.iter().filter(|crd| crd.is_owned);
    owned
        .map(|crd| PolicyRule::new(verbs, crd.group, crd.plural))
        .collect()
}

/// The rules of `roles`. The aggregation controller overwrites an aggregated role's own rules with
/// those of the roles that it selects.
fn with_aggregated<'a>(operator: &'a Operator<'a>, mut roles: Vec<&'a Role<'a>>) -> Rules<'a> {
    let mut rules = Vec::new();
    let mut next = 0;
    while let Some(&role) = roles.get(next) {
        next += 1;
        let Some(aggregation) = role.aggregation() else {
            rules.extend(role.rules.iter().map(Cow::Borrowed));
            continue;
        };
        for other in operator
            .grants
            .roles
            .iter()
            .filter(|other| other.is_cluster)
        {
            let mut selectors = aggregation.get("clusterRoleSelectors").items();
            let is_selected =
                selectors.any(|terms| selector::unmet(terms, other.labels()).is_none());
            if is_selected && !roles.iter().any(|known| std::ptr::eq(*known, other)) {
                roles.push(other);
            }
        }
    }
    rules
}
