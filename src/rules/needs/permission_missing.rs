use std::collections::BTreeMap;

use super::{comparers, operator_account};
use crate::needs::{Comparer, Evidence, Lack, Shortfall};
use crate::olm::Mode;
use crate::rbac::suggest::Home;
use crate::rbac::{Access, Answer, Scope};
use crate::rules::prelude::*;
use crate::rules::rbac::error_if_complete;

pub const RULE: Rule = Rule {
    id: "permission-missing",
    class: Class::Fault,
    severity: Error,
    summary: "The operator's source or role needs a permission that the install does not grant",
    doc: "\
Runs with `--needs`. A need is a permission that the operator's RBAC markers, its controllers'
watches or its generated role call for. Each must be granted in every supported mode, wherever the
operator watches in that mode. A need from a Role, or from a marker with a `namespace`, must be
granted in the operator's own namespace.

Where the manifests do not show the watch scope, a need that is granted only in the operator's own
namespace is counted as skipped. For one that is not granted at all, the suggested rule is
cluster-wide if the account already watches namespaced resources across the cluster.

A need that names no real resource, such as `jobs` in the core group or the singular of a shipped
CRD, is left out.",
    sources: &["kubernetes/kubernetes plugin/pkg/auth/authorizer/rbac/rbac.go RuleAllows"],
    requires: &[Requirement::Needs],
    check: Check::Install(check),
};

/// A permission that is proven to be missing in one install mode.
struct Gap<'a> {
    shortfall: Shortfall<'a>,
    mode: Option<Mode>,
    /// Only a cluster-wide grant will do; OLM's lifting of `permissions` is not enough.
    is_cluster: bool,
}

fn check(cx: &Context, out: &mut Verdict) {
    let Some(needs) = &cx.settings.needs else {
        return;
    };
    for _ in 0..needs.unresolved_watches {
        out.skip("a watched Go type could not be resolved to a resource");
    }
    let Some(account) = operator_account(cx, out) else {
        return;
    };
    let comparers = comparers(cx, account);
    let mut gaps_by_resource: BTreeMap<_, Vec<Gap>> = BTreeMap::new();
    let mut depends_on_watch = false;
    for comparer in &comparers {
        for shortfall in needs
            .needs
            .iter()
            .flat_map(|need| comparer.shortfalls(need))
        {
            match shortfall.lack {
                Lack::Unknown(role) => cx.note_unknown(role),
                Lack::DependsOnWatch => depends_on_watch = true,
                Lack::Denied => {
                    let resource = (shortfall.request.group, shortfall.request.resource);
                    let gap = Gap {
                        is_cluster: takes_cluster_grant(cx, comparer, &shortfall),
                        mode: comparer.install.mode,
                        shortfall,
                    };
                    gaps_by_resource.entry(resource).or_default().push(gap);
                }
            }
        }
    }
    if depends_on_watch {
        out.skip(
            "a need is granted in one namespace, and the manifests do not show the watch scope",
        );
    }
    for gaps in gaps_by_resource.into_values() {
        out.report(describe(cx, &comparers[0].access, gaps));
    }
}

fn takes_cluster_grant(cx: &Context, comparer: &Comparer, shortfall: &Shortfall) -> bool {
    if shortfall.is_scope_hidden {
        return watches_across_cluster(cx, &comparer.access);
    }
    // In AllNamespaces OLM lifts `permissions` to the cluster. URLs are not allowed there.
    let is_lifted = comparer.install.is_for_all_namespaces() && !shortfall.request.is_url;
    shortfall.scope == Scope::Cluster && !is_lifted
}

/// Whether the account may watch, in all namespaces, something that has namespaces.
fn watches_across_cluster(cx: &Context, access: &Access) -> bool {
    let wide = access
        .authored()
        .filter(|grant| grant.is_always_cluster_wide());
    wide.flat_map(|grant| grant.rule.requests()).any(|request| {
        ["watch", "*"].contains(&request.verb) && !request.is_cluster_scoped(cx.operator)
    })
}

fn describe(cx: &Context, access: &Access, mut gaps: Vec<Gap>) -> Draft {
    gaps.sort_by_key(|gap| &gap.shortfall.need.evidence);
    let first = &gaps[0].shortfall;
    let missing = gaps
        .iter()
        .map(|gap| gap.shortfall.request)
        .unique()
        .collect_vec();
    let narrower = match access.ask_anywhere(&first.request) {
        Answer::Allowed(grant) => grant.rule.locate_target(&first.request),
        Answer::Denied | Answer::Unknown(_) => None,
    };
    let verbs = missing
        .iter()
        .map(|request| request.verb)
        .unique()
        .join(", ");
    let resource = first.request.qualified_resource();
    let mut message = format!(
        "the account `{}` may not {verbs} {resource}",
        access.account
    );
    if narrower.is_some() && first.scope == Scope::Cluster {
        message += " across the cluster";
    }
    let mut effect = access.denial(&first.request, first.scope);
    let mut label = "needed here";
    if let Evidence::Watch(_) = first.need.evidence {
        effect += "; its cache never syncs, and that stalls every controller";
        label = "a controller watches this";
    }
    let home = Home::of(cx.operator, access, gaps.iter().any(|gap| gap.is_cluster));
    Draft::new(
        first.need.place.span(),
        message,
        format!("add this to {}", home.name),
    )
    .about(resource)
    .severity(error_if_complete(cx.operator))
    .label(label)
    .maybe_related(narrower, "granted only in some namespaces")
    .maybe_related(home.node, "not granted here")
    .modes(gaps.iter().filter_map(|gap| gap.mode))
    .effect(effect)
    .granting(cx.operator, &home, &missing)
}
