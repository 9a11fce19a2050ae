use std::borrow::Cow;

use super::{comparers, operator_account};
use crate::kube::{Binding, Object, PolicyRule, Role};
use crate::needs::{Comparer, Literal};
use crate::rbac::escalation::{Admission, Creation, Refusal, RoleName};
use crate::rbac::invalid::{self, Invalid};
use crate::rbac::suggest::Home;
use crate::rbac::{Access, BoundRole, Install, Request, Scope, bound_role};
use crate::rules::prelude::*;
use crate::rules::rbac::error_if_complete;
use crate::text::Span;

pub const RULE: Rule = Rule {
    id: "escalation-denied",
    class: Class::Fault,
    severity: Error,
    summary: "The API server would refuse a role or binding that the operator creates",
    doc: "\
Runs with `--creates`. An account may grant only what it holds, unless it may `escalate` roles or
`bind` the role in question. It also needs `create` on the kind of object, and every permission in
order to set an `aggregationRule`. The finding quotes the API server's message. A role or binding
that is malformed is reported too.

A binding's role may be shipped with the operator, among the created objects, or one of the
cluster's. If it is none of these, the finding is a warning. It is a warning too for a Go literal
when the source does not show whether it goes into a Role or a ClusterRole. A literal that is built
from values that cannot be resolved is counted as skipped.",
    sources: &["kubernetes/kubernetes pkg/registry/rbac/validation/rule.go ConfirmNoEscalation"],
    requires: &[Requirement::Creates],
    check: Check::Install(check),
};

/// Something that the operator creates.
struct Created<'a> {
    at: Span<'a>,
    /// For a sentence, such as "Role `reader`".
    description: String,
    cause: Cause,
    /// Several when the source does not show which kind of role it is. If any is accepted, there is
    /// no finding.
    readings: Vec<Creation<'a>>,
}

fn check(cx: &Context, out: &mut Verdict) {
    let Some(creations) = &cx.settings.creations else {
        return;
    };
    for _ in 0..creations.unresolved_literals {
        out.skip("a rule literal is built from values that could not be resolved");
    }
    let Some(account) = operator_account(cx, out) else {
        return;
    };
    let comparers = comparers(cx, account);
    let home = comparers[0].access.home;
    let roles = creations.roles();
    for role in &roles {
        let invalid = role
            .rules
            .iter()
            .find_map(|rule| invalid::of_rule(rule, role.is_cluster));
        let refused = judge(cx, &comparers, &of_role(cx.operator, role, home));
        out.extend(refused.or(invalid.map(|invalid| malformed(role.object, invalid))));
    }
    for binding in creations.bindings() {
        let rules = match bound_role(cx.operator, &cx.platform, &roles, &binding) {
            BoundRole::Known(rules) => Some(rules.into_iter().map(Cow::into_owned).collect()),
            BoundRole::Absent => None,
            BoundRole::Unknown(_) => {
                out.skip("a binding's role is one of the cluster's, whose rules are not known");
                continue;
            }
        };
        let invalid = invalid::of_binding(&binding);
        let refused = judge(
            cx,
            &comparers,
            &of_binding(cx.operator, &binding, rules, home),
        );
        out.extend(refused.or(invalid.map(|invalid| malformed(binding.object, invalid))));
    }
    for literal in &creations.literals {
        out.extend(judge(cx, &comparers, &of_literal(literal)));
    }
}

fn judge(cx: &Context, comparers: &[Comparer], created: &Created) -> Option<Draft> {
    let mut first = None;
    let mut modes = Vec::new();
    for comparer in comparers {
        let Some((creation, refusal)) = refusal(cx, &comparer.access, created) else {
            continue;
        };
        modes.extend(comparer.install.mode);
        if first.is_none() {
            let is_certain =
                created.readings.len() == 1 && !matches!(refusal, Refusal::RoleNotFound);
            let severity = if is_certain {
                error_if_complete(cx.operator)
            } else {
                Warning
            };
            first = Some(
                describe(cx, created, creation, &refusal, &comparer.access).severity(severity),
            );
        }
    }
    Some(first?.modes(modes))
}

/// The likeliest reading with its refusal, if every reading is refused.
fn refusal<'a>(
    cx: &Context,
    access: &'a Access,
    created: &'a Created,
) -> Option<(&'a Creation<'a>, Refusal<'a>)> {
    let mut refusals = Vec::new();
    for creation in &created.readings {
        match creation.admission(access) {
            Admission::Accepted => return None,
            Admission::Refused(refusal) => refusals.push((creation, refusal)),
            Admission::Unknown(role) => {
                cx.note_unknown(role);
                return None;
            }
        }
    }
    // The kind of role that the account may create at all is the one that it is meant to.
    refusals
        .into_iter()
        .min_by_key(|(_, refusal)| matches!(refusal, Refusal::NoCreate(_)))
}

fn scope_of<'a>(
    operator: &Operator,
    object: Object<'a>,
    is_cluster: bool,
    home: &'a str,
) -> Scope<'a> {
    if is_cluster {
        return Scope::Cluster;
    }
    let namespace = object.namespace().text();
    if namespace.is_empty() || namespace.contains("${") {
        return Scope::Namespace(home);
    }
    // The user picks a bundle's namespace, so a fixed one may be it, unless the bundle suggests
    // another.
    let is_foreign = namespace.starts_with("kube-")
        || operator
            .suggested_namespace()
            .is_some_and(|suggested| suggested != namespace);
    if home == Install::ANY_NAMESPACE && !is_foreign {
        Scope::Namespace(home)
    } else {
        Scope::Namespace(namespace)
    }
}

fn role_resource(is_cluster: bool) -> &'static str {
    if is_cluster { "clusterroles" } else { "roles" }
}

fn of_role<'a>(operator: &Operator, role: &Role<'a>, home: &'a str) -> Created<'a> {
    let creation = Creation {
        resource: role_resource(role.is_cluster),
        name: role.object.name,
        scope: Some(scope_of(operator, role.object, role.is_cluster, home)),
        rules: Some(role.rules.clone()),
        bound: None,
        is_aggregated: role.aggregation().is_some(),
    };
    Created {
        at: role.object.name_node().span(),
        description: role.object.to_string(),
        cause: role.object.cause(),
        readings: vec![creation],
    }
}

fn of_binding<'a>(
    operator: &Operator,
    binding: &Binding<'a>,
    rules: Option<Vec<PolicyRule<'a>>>,
    home: &'a str,
) -> Created<'a> {
    let creation = Creation {
        resource: if binding.is_cluster {
            "clusterrolebindings"
        } else {
            "rolebindings"
        },
        name: binding.object.name,
        scope: Some(scope_of(operator, binding.object, binding.is_cluster, home)),
        rules,
        bound: Some(RoleName {
            resource: role_resource(binding.names_cluster_role()),
            name: binding.role_name.text(),
        }),
        is_aggregated: false,
    };
    Created {
        at: binding.role_name.span(),
        description: binding.object.to_string(),
        cause: binding.object.cause(),
        readings: vec![creation],
    }
}

fn of_literal(literal: &Literal) -> Created<'_> {
    let rule = literal.rule.view();
    let resources = rule
        .requests()
        .map(|request| request.qualified_resource())
        .collect_vec();
    let mut readings = Vec::new();
    for is_cluster in [false, true] {
        if literal.is_cluster.is_none_or(|shown| shown == is_cluster) {
            readings.push(Creation {
                resource: role_resource(is_cluster),
                name: "<name>",
                scope: is_cluster.then_some(Scope::Cluster),
                rules: Some(vec![rule.clone()]),
                bound: None,
                is_aggregated: false,
            });
        }
    }
    Created {
        at: literal.place.span(),
        description: format!("a role with this rule on {}", and_list(&resources)),
        cause: Cause::of("rule-literal", &[&list_key(resources)]),
        readings,
    }
}

fn malformed(object: Object, invalid: Invalid) -> Draft {
    let message = format!("{object} is invalid: {}", invalid.problem);
    Draft::new(invalid.node, message, invalid.cure)
        .cause(&object.cause())
        .parts([invalid.cause.name])
        .effect(invalid.refusal)
}

fn describe(
    cx: &Context,
    created: &Created,
    creation: &Creation,
    refusal: &Refusal,
    access: &Access,
) -> Draft {
    let home = Home::of(
        cx.operator,
        access,
        creation.scope != Some(access.home_scope()),
    );
    let lead = format!(
        "the account `{}` may not create {}",
        access.account, created.description
    );
    let add = format!("add this to {}", home.name);
    let draft = match refusal {
        Refusal::NoCreate(request) => {
            let message = format!("{lead}: it has no `create` on {}", request.resource);
            Draft::new(created.at, message, add).granting(cx.operator, &home, &[*request])
        }
        Refusal::NotHeld(missing) => {
            let resources = and_list(missing.iter().map(Request::qualified_resource));
            let message =
                format!("{lead}: it would grant permissions on {resources} that it does not hold");
            Draft::new(created.at, message, add).granting(cx.operator, &home, missing)
        }
        Refusal::Aggregation => {
            let message = format!("{lead}: an aggregationRule needs every permission");
            Draft::new(
                created.at,
                message,
                "ship the role instead, or grant `escalate`",
            )
        }
        Refusal::RoleNotFound => {
            let message = format!("{lead}: its role does not exist");
            Draft::new(
                created.at,
                message,
                "create the role first, or grant `bind` on it",
            )
        }
    };
    draft
        .cause(&created.cause)
        .maybe_related(home.node, "what the account holds")
        .effect_lines(creation.message(refusal, access).lines().map(String::from))
}
