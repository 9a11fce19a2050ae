use super::operator_account;
use crate::kube::{Binding, Object, Role};
use crate::needs::{Creations, Literal};
use crate::olm::Bundle;
use crate::rbac::escalation::{Creation, Refusal};
use crate::rbac::{Access, Install, Scope, invalid, resolve_role_among, suggest};
use crate::rules::prelude::*;
use crate::rules::rbac::error_if_complete;
use crate::text::Span;

pub const RULE: Rule = Rule {
    id: "escalation-denied",
    severity: Error,
    summary: "The API server would refuse a role or binding that the operator creates",
    doc: "\
Runs with `--creates`. An account may grant only what it holds, unless it may `escalate` roles or `bind` that role. It
also needs `create` on the kind, and everything to set an `aggregationRule`. The finding has the server's own message.

A binding's role may be in the target, among the created objects, or one of the cluster's. If it is none of them, the
finding is a warning. So is one for a Go literal whose kind of role the source does not show. A literal built from
values that cannot be resolved is counted as skipped.",
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(creations) = &cx.settings.creations else {
        return;
    };
    (0..creations.unresolved_literals)
        .for_each(|_| out.skip("a rule literal is built from values that could not be resolved"));
    let Some((account, _)) = operator_account(cx, out) else {
        return;
    };
    let held = cx
        .setups()
        .iter()
        .map(|setup| {
            (
                setup.install.mode,
                Access::intended(cx.bundle, &setup.install, account),
            )
        })
        .collect_vec();
    if held[0].1.has_opaque_role {
        return out
            .skip("an account is bound to a role of the cluster's, whose rules are not known");
    }
    let judge = |at: Span, what: String, cause: Cause, readings: &[Creation], is_certain: bool| {
        let refused = held.iter().filter_map(|(mode, access)| {
            let refusals: Option<Vec<_>> = readings
                .iter()
                .map(|creation| creation.refusal(access))
                .collect();
            Some((*mode, access, refusals?.swap_remove(0)))
        });
        let refused = refused.collect_vec();
        let (_, access, refusal) = refused.first()?;
        let is_certain = is_certain && !matches!(refusal, Refusal::RoleNotFound);
        let draft = describe(cx, at, &what, &readings[0], refusal, access)
            .cause(&cause)
            .modes(refused.iter().filter_map(|(mode, ..)| *mode));
        Some(draft.severity(if is_certain {
            error_if_complete(cx.bundle)
        } else {
            Warning
        }))
    };
    let (roles, home) = (creations.roles(), held[0].1.home);
    for role in &roles {
        let name = role.object.node.at("metadata.name").span();
        let invalid = || {
            role.rules
                .iter()
                .find_map(|rule| invalid::of_rule(rule, role.is_cluster))
                .map(|invalid| malformed(role.object, invalid))
        };
        out.extend(
            judge(
                name,
                role.object.to_string(),
                role.object.cause(),
                &[of_role(cx, role, home)],
                true,
            )
            .or_else(invalid),
        );
    }
    for binding in bindings(creations) {
        let Some(creation) = of_binding(cx.bundle, &binding, &roles, home) else {
            out.skip("a binding's role is one of the cluster's, whose rules are not known");
            continue;
        };
        let invalid =
            || invalid::of_binding(&binding).map(|invalid| malformed(binding.object, invalid));
        out.extend(
            judge(
                binding.role_name.span(),
                binding.object.to_string(),
                binding.object.cause(),
                &[creation],
                true,
            )
            .or_else(invalid),
        );
    }
    for literal in &creations.literals {
        let kinds = literal
            .is_cluster
            .map_or(vec![false, true], |is_cluster| vec![is_cluster]);
        let readings = kinds
            .into_iter()
            .map(|is_cluster| of_literal(literal, is_cluster));
        let readings = readings
            .sorted_by_key(|creation| {
                matches!(creation.refusal(&held[0].1), Some(Refusal::NoCreate(_)))
            })
            .collect_vec();
        let what = format!(
            "a role with this rule on {}",
            and_list(
                literal
                    .rule
                    .view()
                    .requests()
                    .map(|request| request.qualified_resource())
            )
        );
        let resources = list_key(
            literal
                .rule
                .view()
                .requests()
                .map(|request| request.qualified_resource()),
        );
        let cause = Cause::of("rule-literal", &[&resources]);
        out.extend(judge(
            literal.place.span(),
            what,
            cause,
            &readings,
            literal.is_cluster.is_some(),
        ));
    }
}

fn bindings(creations: &Creations) -> impl Iterator<Item = Binding<'_>> {
    Object::all_in(&creations.manifests)
        .into_iter()
        .filter_map(Binding::read)
}

fn scope_of<'a>(
    bundle: &Bundle,
    object: Object<'a>,
    is_cluster: bool,
    home: &'a str,
) -> Option<Scope<'a>> {
    let Some(namespace) = object
        .namespace()
        .non_empty()
        .filter(|name| !name.contains("${"))
    else {
        return Some(if is_cluster {
            Scope::Cluster
        } else {
            Scope::Namespace(home)
        });
    };
    // The user picks a bundle's namespace, so a fixed one may be it, unless the bundle suggests another.
    let is_foreign = namespace.starts_with("kube-")
        || bundle
            .suggested_namespace()
            .is_some_and(|suggested| suggested != namespace);
    Some(match is_cluster {
        true => Scope::Cluster,
        false if home == Install::ANY_NAMESPACE && !is_foreign => Scope::Namespace(home),
        false => Scope::Namespace(namespace),
    })
}

fn role_resource(is_cluster: bool) -> &'static str {
    if is_cluster { "clusterroles" } else { "roles" }
}

fn of_role<'a>(cx: &Context, role: &Role<'a>, home: &'a str) -> Creation<'a> {
    Creation {
        resource: role_resource(role.is_cluster),
        name: role.object.name,
        scope: scope_of(cx.bundle, role.object, role.is_cluster, home),
        rules: Some(role.rules.clone()),
        bound: None,
        is_aggregated: role.aggregation().is_some(),
    }
}

fn of_binding<'a>(
    bundle: &'a Bundle<'a>,
    binding: &Binding<'a>,
    created: &'a [Role<'a>],
    home: &'a str,
) -> Option<Creation<'a>> {
    let role = resolve_role_among(bundle, created, binding);
    (!role.as_ref().is_some_and(|role| role.is_opaque)).then(|| Creation {
        resource: if binding.is_cluster {
            "clusterrolebindings"
        } else {
            "rolebindings"
        },
        name: binding.object.name,
        scope: scope_of(bundle, binding.object, binding.is_cluster, home),
        rules: role.map(|role| {
            role.rules
                .into_iter()
                .map(|rule| rule.into_owned())
                .collect()
        }),
        bound: Some((
            role_resource(binding.names_cluster_role()),
            binding.role_name.text(),
        )),
        is_aggregated: false,
    })
}

fn of_literal(literal: &Literal, is_cluster: bool) -> Creation<'_> {
    let (scope, rules) = (
        is_cluster.then_some(Scope::Cluster),
        Some(vec![literal.rule.view()]),
    );
    Creation {
        resource: role_resource(is_cluster),
        name: "<name>",
        scope,
        rules,
        bound: None,
        is_aggregated: false,
    }
}

fn malformed(object: Object, invalid: invalid::Invalid) -> Draft {
    let message = format!("{object} is invalid: {}", invalid.problem);
    Draft::new(invalid.node, message, invalid.cure)
        .cause(&object.cause())
        .effect(invalid.refusal)
}

fn describe(
    cx: &Context,
    at: Span,
    what: &str,
    creation: &Creation,
    refusal: &Refusal,
    access: &Access,
) -> Draft {
    let is_cluster = creation.scope != Some(Scope::Namespace(access.home));
    let home = suggest::Home::of(cx.bundle, access, is_cluster);
    let add = format!("add this to {}", home.name);
    let (reason, help, missing) = match refusal {
        Refusal::NoCreate(request) => (
            format!("it has no `create` on {}", request.resource),
            add,
            vec![*request],
        ),
        Refusal::NotHeld(missing) => {
            let resources = and_list(missing.iter().map(|request| request.qualified_resource()));
            (
                format!("it would grant permissions on {resources} that it does not hold"),
                add,
                missing.clone(),
            )
        }
        Refusal::Aggregation => (
            "an aggregationRule needs every permission".into(),
            "ship the role instead, or grant `escalate`".into(),
            vec![],
        ),
        Refusal::RoleNotFound => (
            "its role does not exist".into(),
            "create the role first, or grant `bind` on it".into(),
            vec![],
        ),
    };
    let draft = Draft::new(
        at,
        format!("`{}` may not create {what}: {reason}", access.account),
        help,
    )
    .maybe_related(home.node, "what the account holds")
    .effect(creation.message(refusal, access));
    if missing.is_empty() {
        draft
    } else {
        draft
            .granting(
                cx.bundle,
                access.account,
                is_cluster,
                missing.iter().copied(),
            )
            .missing(missing)
    }
}
