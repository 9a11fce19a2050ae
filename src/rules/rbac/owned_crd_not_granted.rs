use super::{error_if_complete, service_account_unbound};
use crate::kube::{Crd, RBAC_GROUP};
use crate::rbac::Request;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "owned-crd-not-granted",
    severity: Error,
    summary: "No account has any verb on a CRD that the bundle owns or ships",
    doc: "\
A controller that cannot list its own resource never syncs its cache, and holds up the others in its process.

It is an error when that is so for every owned CRD, and otherwise a warning. Two shapes explain a CRD without a grant
and are left alone: an operator that may `escalate` or `bind` roles can hand the CRD to an operand, and a CRD whose
plural ends in `templates` is read by another operator.",
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(operator) = cx.bundle.operator() else {
        return;
    };
    let is_granted = |crd: &Crd| {
        cx.accounts()
            .iter()
            .any(|access| access.touches(crd.group, crd.plural))
    };
    let mut ungranted = cx
        .bundle
        .crds
        .iter()
        .filter(|crd| !crd.plural.is_empty() && !is_granted(crd))
        .collect_vec();
    let owned = |crd: &Crd| crd.is_owned;
    let is_total = cx.bundle.crds.iter().any(owned)
        && !cx
            .bundle
            .crds
            .iter()
            .any(|crd| owned(crd) && is_granted(crd));
    ungranted.retain(|crd| is_total || !crd.plural.ends_with("templates"));
    if ungranted.is_empty() {
        return;
    }
    if cx.accounts().iter().any(|access| access.has_opaque_role) {
        return out
            .skip("an account is bound to a role of the cluster's, whose rules are not known");
    }
    let can_delegate = can_delegate(cx);
    if can_delegate && !is_total {
        return out.skip("the operator may grant the CRD to an operand at run time");
    }
    let missing = ungranted.iter().flat_map(|crd| {
        ["get", "list", "watch"].map(|verb| Request::new(verb, crd.group, crd.plural))
    });
    let missing = missing.collect_vec();
    let is_cluster =
        ungranted.iter().any(|crd| crd.is_cluster_scoped()) || operator.watch().0.is_cluster_wide();
    let message = format!(
        "no account has any verb on {}",
        quoted_list(ungranted.iter().map(|crd| crd.name.text()))
    );
    let draft = Draft::new(
        ungranted[0].name,
        message,
        "grant what the controller needs, or stop shipping the CRD",
    )
    .severity(if is_total && !can_delegate {
        error_if_complete(cx.bundle)
    } else {
        Warning
    })
    .related(
        operator.account_node(),
        format!("the operator runs as `{}`", operator.account()),
    )
    .effect(cx.denial(operator.account(), &missing[1], is_cluster))
    .granting(
        cx.bundle,
        operator.account(),
        is_cluster,
        missing.iter().copied(),
    );
    out.report(
        draft
            .modes(cx.bundle.modes.clone())
            .missing(missing)
            .yields_to(&service_account_unbound::RULE),
    );
}

fn can_delegate(cx: &Context) -> bool {
    let powers = itertools::iproduct!(["escalate", "bind"], ["roles", "clusterroles"]);
    let powers = powers
        .map(|(verb, resource)| Request::new(verb, RBAC_GROUP, resource))
        .collect_vec();
    let mut running = cx
        .bundle
        .workload_accounts()
        .into_iter()
        .filter_map(|account| cx.access(account));
    running.any(|access| {
        powers
            .iter()
            .any(|power| access.grant_anywhere(power).is_some())
    })
}
