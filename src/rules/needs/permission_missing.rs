use std::collections::BTreeMap;

use super::{operator_account, requests_of};
use crate::kube::Workload;
use crate::needs::{Evidence, Need, Reach};
use crate::olm::Mode;
use crate::operator::Watch;
use crate::platform::resources;
use crate::rbac::{Access, Origin, Request, Scope, Setup, suggest};
use crate::rules::prelude::*;
use crate::rules::rbac::error_if_complete;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "permission-missing",
    severity: Error,
    summary: "The operator's source or role needs a permission that the install does not grant",
    doc: "\
Runs with `--needs`. Each need must be granted in every supported mode, at the scope that the operator watches in that
mode. A need from a Role, or from a marker with a `namespace`, must be granted in the operator's own namespace.

Where the manifests do not show the watch scope, a need that is granted only in the operator's own namespace is counted
as skipped. A missing rule is then placed cluster-wide if the account already watches namespaced resources that way.

A need that names no real resource, such as `jobs` in the core group or the singular of a shipped CRD, is left out.",
    check: Check::Install(check),
};

struct Gap<'a> {
    need: &'a Need,
    request: Request<'a>,
    scope: Scope<'a>,
    mode: Option<Mode>,
    /// Only a cluster-wide grant will do; OLM's lifting of `permissions` is not enough.
    is_cluster: bool,
}

fn check(cx: &Context, out: &mut Verdict) {
    let Some(needs) = &cx.settings.needs else {
        return;
    };
    (0..needs.unresolved_watches)
        .for_each(|_| out.skip("a watched Go type could not be resolved to a resource"));
    let Some((account, workload)) = operator_account(cx, out) else {
        return;
    };
    let watch = workload.map_or(Watch::Absent, Workload::visible_watch);
    let mut gaps: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut is_unsure = false;
    for setup in cx.setups() {
        let access = Access::intended(cx.bundle, &setup.install, account);
        let seems_cluster_wide = watch == Watch::Hidden && watches_across_cluster(cx, &access);
        for need in &needs.needs {
            for request in requests_of(need, cx.bundle)
                .into_iter()
                .filter(|request| is_real(cx, request))
            {
                let known = needed_scopes(cx, setup, &access, watch, need, &request);
                let is_hidden = known.is_none();
                let scopes = known.unwrap_or(vec![Scope::Namespace(access.home)]);
                let Some(scope) = scopes
                    .into_iter()
                    .find(|&scope| !access.allows(&request, scope))
                else {
                    is_unsure |= is_hidden && !access.allows(&request, Scope::Cluster);
                    continue;
                };
                if access.has_opaque_role {
                    return out.skip(
                        "an account is bound to a role of the cluster's, whose rules are not known",
                    );
                }
                let is_cluster = is_hidden && seems_cluster_wide
                    || scope == Scope::Cluster
                        && (setup.is_namespaced() || request.is_url || !cx.bundle.csv.exists());
                gaps.entry((request.group, request.resource))
                    .or_default()
                    .push(Gap {
                        need,
                        request,
                        scope,
                        mode: setup.install.mode,
                        is_cluster,
                    });
            }
        }
    }
    if is_unsure {
        out.skip(
            "a need is granted in one namespace, and the manifests do not show the watch scope",
        );
    }
    let access = Access::intended(cx.bundle, &cx.setups()[0].install, account);
    out.extend(gaps.into_values().map(|gaps| describe(cx, &access, gaps)));
}

fn is_real(cx: &Context, request: &Request) -> bool {
    let plural = resources::without_subresource(request.resource);
    let is_misspelt = || {
        let of_group = cx
            .bundle
            .crds
            .iter()
            .filter(|crd| crd.group == request.group);
        let spellings = of_group.flat_map(|crd| [crd.plural, crd.kind]);
        cx.bundle.crd(request.group, plural).is_none() && closest(plural, spellings).is_some()
    };
    request.is_url || !resources::names_nothing(request.group, request.resource) && !is_misspelt()
}

fn watches_across_cluster(cx: &Context, access: &Access) -> bool {
    let wide = access
        .authored()
        .filter(|grant| grant.scope == Scope::Cluster && !matches!(grant.origin, Origin::Lifted));
    let mut requests = wide.flat_map(|grant| grant.rule.requests());
    requests.any(|request| {
        ["watch", "*"].contains(&request.verb) && !request.is_cluster_scoped(cx.bundle)
    })
}

/// Where `request` must be granted, unless that follows a watch scope which the manifests do not show.
fn needed_scopes<'a>(
    cx: &Context,
    setup: &Setup<'a>,
    access: &Access<'a>,
    watch: Watch<'a>,
    need: &Need,
    request: &Request,
) -> Option<Vec<Scope<'a>>> {
    let home = Scope::Namespace(access.home);
    let is_checked_in_namespace = ["use", "bind", "escalate"].contains(&request.verb);
    // The leader lock is granted like any other resource, and lives in the operator's own namespace.
    let is_lock = request.resource == "leases" && !matches!(need.evidence, Evidence::Watch(_));
    match &need.reach {
        Reach::Namespace(name) if access.allows(request, Scope::Namespace(name)) => {
            Some(Vec::new())
        }
        Reach::Namespace(_) => Some(vec![home]),
        _ if is_checked_in_namespace || is_lock => Some(vec![home]),
        Reach::Watched if !request.is_cluster_scoped(cx.bundle) => {
            setup.install.watched(watch, access.home)
        }
        _ => Some(vec![Scope::Cluster]),
    }
}

fn describe(cx: &Context, access: &Access, mut gaps: Vec<Gap>) -> Draft {
    gaps.sort_by_key(|gap| &gap.need.evidence);
    let (first, account) = (&gaps[0], access.account);
    let missing = gaps.iter().map(|gap| gap.request).unique().collect_vec();
    let is_cluster = gaps.iter().any(|gap| gap.is_cluster);
    let narrower = access
        .grant_anywhere(&first.request)
        .and_then(|grant| grant.rule.locate("resources", first.request.resource));
    let place = if narrower.is_some() && first.scope == Scope::Cluster {
        " across the cluster"
    } else {
        ""
    };
    let resource = first.request.qualified_resource();
    let message = format!(
        "`{account}` may not {} {resource}{place}",
        missing
            .iter()
            .map(|request| request.verb)
            .unique()
            .join(", ")
    );
    let (label, stall) = match &first.need.evidence {
        Evidence::Watch(_) => (
            "a controller watches this",
            "; its cache never syncs, and that stalls every controller",
        ),
        _ => ("needed here", ""),
    };
    let home = suggest::Home::of(cx.bundle, access, is_cluster);
    Draft::new(
        first.need.place.span(),
        message,
        format!("add this to {}", home.name),
    )
    .severity(error_if_complete(cx.bundle))
    .about(resource)
    .label(label)
    .maybe_related(narrower, "granted only in some namespaces")
    .maybe_related(home.node, "not granted here")
    .modes(gaps.iter().filter_map(|gap| gap.mode))
    .effect(format!(
        "{}{stall}",
        access.denial(&first.request, first.scope)
    ))
    .granting(cx.bundle, account, is_cluster, missing.iter().copied())
    .missing(missing)
}
