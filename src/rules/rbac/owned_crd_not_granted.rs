use super::service_account_unbound;
use crate::kube::{Crd, RBAC_GROUP, Workload};
use crate::rbac::suggest::Home;
use crate::rbac::{Access, Answer, Request, Scope};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "owned-crd-not-granted",
    class: Class::Fault,
    severity: Warning,
    summary: "No account has any verb on a CRD that the bundle owns or ships",
    doc: "\
A controller that cannot list its own resource never syncs its cache, and holds up the other
controllers in its process.

This is a warning, since a CRD may be only data for other operators. With `--needs`,
`permission-missing` can prove the fault.

Unless none of the owned CRDs is granted, two kinds are not reported. An operator that may
`escalate` or `bind` roles can hand a CRD to an operand, so the rule is counted as skipped. A CRD
whose plural ends in `templates` is taken to be for another operator to read.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(main) = cx.operator.main_workload() else {
        return;
    };
    let Some(access) = cx.access(main.account()) else {
        return;
    };
    let crds = &cx.operator.crds;
    let mut ungranted = crds
        .iter()
        .filter(|crd| is_ungranted(cx, crd))
        .collect_vec();
    let owned = crds.iter().filter(|crd| crd.is_owned).count();
    let is_total = owned > 0 && ungranted.iter().filter(|crd| crd.is_owned).count() == owned;
    ungranted.retain(|crd| !crd.plural.is_empty() && (is_total || !is_template(crd)));
    if ungranted.is_empty() {
        return;
    }
    if !is_total && may_delegate(cx) {
        return out.skip("the operator may grant the CRD to an operand at run time");
    }
    out.report(describe(cx, main, access, &ungranted));
}

fn is_ungranted(cx: &Context, crd: &Crd) -> bool {
    let answers = cx.narrowest_setup().accounts.iter().map(|access| {
        let answer = access.ask_for_rule(crd.group, crd.plural, None, |rule| {
            rule.lists_resource(crd.group, crd.plural)
        });
        match answer {
            // No RoleBinding can grant a resource that has no namespace.
            Answer::Unknown(_) if crd.is_cluster_scoped() => {
                access.ask(&Request::new("get", crd.group, crd.plural), Scope::Cluster)
            }
            answer => answer,
        }
    });
    cx.is_denied(Answer::any(answers))
}

/// A remediation operator ships such a CRD for a health checker to read. The ending is fitted to
/// two packages of the community catalog that do so.
fn is_template(crd: &Crd) -> bool {
    crd.plural.ends_with("templates")
}

/// Whether a running account may grant what it does not hold itself.
fn may_delegate(cx: &Context) -> bool {
    let running = cx.narrowest_setup().running(cx.operator);
    let questions = itertools::iproduct!(running, ["escalate", "bind"], ["roles", "clusterroles"]);
    let answers = questions.map(|(access, verb, resource)| {
        access.ask_anywhere(&Request::new(verb, RBAC_GROUP, resource))
    });
    !cx.is_denied(Answer::any(answers))
}

fn describe(cx: &Context, main: &Workload, access: &Access, ungranted: &[&Crd]) -> Draft {
    let missing = itertools::iproduct!(ungranted, ["get", "list", "watch"])
        .map(|(crd, verb)| Request::new(verb, crd.group, crd.plural))
        .collect_vec();
    let is_cluster =
        ungranted.iter().any(|crd| crd.is_cluster_scoped()) || main.watch().is_cluster_wide();
    let scope = if is_cluster {
        Scope::Cluster
    } else {
        access.home_scope()
    };
    let first = ungranted[0];
    let names = quoted_list(ungranted.iter().map(|crd| crd.name.text()));
    Draft::new(
        first.name,
        format!("no account has any verb on {names}"),
        "grant what the controller needs, or stop shipping the CRD",
    )
    .related(
        main.account_node(),
        format!("the operator runs as `{}`", access.account),
    )
    .effect(access.denial(&Request::new("list", first.group, first.plural), scope))
    .modes(cx.operator.modes().to_vec())
    .granting(
        cx.operator,
        &Home::of(cx.operator, access, is_cluster),
        &missing,
    )
    .yields_to(&service_account_unbound::RULE)
}
