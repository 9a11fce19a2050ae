use super::setting::{self, Listable};
use crate::kube::Workload;
use crate::olm::Mode;
use crate::operator::{Watch, WatchSetting};
use crate::platform::resources;
use crate::rbac::suggest::Home;
use crate::rbac::{Grant, Request, Scope};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "watch-exceeds-rbac",
    class: Class::Fault,
    severity: Error,
    summary: "The operator watches further than its RBAC reaches",
    doc: "\
An operator that is not told where to watch lists across the cluster. Outside AllNamespaces, its
`permissions` hold only in its own namespace and in the target namespaces. So its cache never syncs,
and no controller starts.

It is an error when the predecessor was told a namespace, this version is not, some resource can be
listed only through `permissions`, and no cluster-wide `list` was added to make up for that.

It is a warning when an owned CRD can be listed somewhere, but not everywhere that the operator
watches in a supported mode. If there is no watch setting, but a variable, a flag or `envFrom` could
carry a namespace, the rule is counted as skipped instead.

`olmscan trial` goes by what the operator did. It is an error when the server refuses a cache's list
of something that the account may list elsewhere. It is a warning when the operator keeps a cache
across the cluster, and there are kinds that it may list only in namespaces and did not read. With
controller-runtime, the first cached read of one starts such a list.",
    sources: &[
        "kubernetes/kubernetes plugin/pkg/auth/authorizer/rbac/rbac.go RuleAllows",
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/olm/operatorgroup.go ensureSingletonRBAC",
    ],
    requires: &[],
    check: Check::Install(check),
};

/// Scaffolding grants these in a Role, for the leader lock and for reporting. No controller
/// watches them.
const NEVER_CACHED: &[&str] = &["leases", "events"];

/// Something that an account may list, but not where it watches.
struct Gap<'s, 'a> {
    request: Request<'a>,
    /// What allows it elsewhere.
    grant: &'s Grant<'a>,
    scope: Scope<'a>,
    mode: Option<Mode>,
}

fn check(cx: &Context, out: &mut Verdict) {
    let Some(trials) = cx.trials() else {
        return check_manifests(cx, out);
    };
    out.set_aside(|other| check_manifests(cx, other));
    super::observed_watch::check(cx, trials, out);
}

fn check_manifests(cx: &Context, out: &mut Verdict) {
    for workload in &cx.operator.workloads {
        let dropped = setting::dropped(cx, workload);
        if dropped.is_some() && !setting::gained_cluster_list(cx, workload) {
            let gaps = lists_only_in_namespaces(cx, workload);
            if !gaps.is_empty() {
                out.extend(describe(cx, workload, &gaps, dropped));
                continue;
            }
        }
        if !cx.is_main(workload) {
            continue;
        }
        let gaps = owned_crd_gaps(cx, workload);
        if gaps.is_empty() {
            continue;
        }
        if workload.visible_watch() == Watch::Hidden {
            out.skip(setting::HIDDEN_SCOPE);
        } else if let Some(draft) = describe(cx, workload, &gaps, dropped) {
            out.report(draft.severity(Warning));
        }
    }
}

/// What a cluster-wide cache would fail to list, in each mode but AllNamespaces.
fn lists_only_in_namespaces<'s, 'a>(cx: &'s Context<'a>, workload: &Workload) -> Vec<Gap<'s, 'a>> {
    let mut gaps = Vec::new();
    for setup in cx.setups().iter().filter(|setup| setup.is_namespaced()) {
        let Some(access) = setup.access(workload.account()) else {
            continue;
        };
        for Listable { request, grant } in setting::listable(access) {
            if grant.is_from_role(cx.operator)
                && may_be_cached(cx.operator, &request)
                && cx.is_denied(access.ask(&request, Scope::Cluster))
            {
                gaps.push(Gap {
                    request,
                    grant,
                    scope: Scope::Cluster,
                    mode: setup.install.mode,
                });
            }
        }
    }
    gaps
}

/// Whether it is a real resource, with namespaces, that a controller may watch.
pub(super) fn may_be_cached(operator: &Operator, request: &Request) -> bool {
    !NEVER_CACHED.contains(&request.resource)
        && !resources::names_nothing(request.group, request.resource)
        && !request.is_cluster_scoped(operator)
}

/// A hidden watch scope is taken as the whole cluster, to learn whether it matters.
fn owned_crd_gaps<'s, 'a>(cx: &'s Context<'a>, workload: &Workload<'a>) -> Vec<Gap<'s, 'a>> {
    let watch = workload.visible_watch();
    let crds = cx.operator.crds.iter().filter(|crd| {
        (crd.is_owned || cx.operator.is_applied_directly()) && !crd.is_cluster_scoped()
    });
    let mut gaps = Vec::new();
    for setup in cx.setups() {
        let Some(access) = setup.access(workload.account()) else {
            continue;
        };
        let scopes = setup
            .install
            .watched(watch, access.home)
            .unwrap_or(vec![Scope::Cluster]);
        for crd in crds.clone() {
            let request = Request::new("list", crd.group, crd.plural);
            // A CRD that cannot be listed anywhere is `owned-crd-not-granted`'s to report.
            if let Some(grant) = cx.grant_in(access.ask_anywhere(&request))
                && let Some(&scope) = scopes
                    .iter()
                    .find(|&&scope| cx.is_denied(access.ask(&request, scope)))
            {
                gaps.push(Gap {
                    request,
                    grant,
                    scope,
                    mode: setup.install.mode,
                });
            }
        }
    }
    gaps
}

fn describe(
    cx: &Context,
    workload: &Workload,
    gaps: &[Gap],
    dropped: Option<Node>,
) -> Option<Draft> {
    let first = gaps.first()?;
    let access = cx.access(workload.account())?;
    let lists = gaps.iter().map(|gap| gap.request).unique().collect_vec();
    let missing = lists
        .iter()
        .flat_map(|&list| {
            [
                list,
                Request {
                    verb: "watch",
                    ..list
                },
            ]
        })
        .collect_vec();
    let watched = match first.scope {
        Scope::Cluster => "all namespaces".to_owned(),
        Scope::Namespace(name) => format!("`{name}`"),
    };
    let granted = match first.scope {
        Scope::Cluster => "in some",
        Scope::Namespace(_) => "elsewhere",
    };
    let name = workload.name.text();
    let resources = and_list(lists.iter().map(Request::qualified_resource));
    let message = format!("`{name}` watches {watched}, but may list {resources} only {granted}");
    let WatchSetting { watch, node } = workload.watch_setting();
    let draft = if cx.operator.is_applied_directly() {
        let help = "set WATCH_NAMESPACE to a namespace where the operator may list, \
                    or grant this where it watches";
        Draft::new(node, message, help).granting(
            cx.operator,
            &Home::of(cx.operator, access, true),
            &missing,
        )
    } else if watch == Watch::Targets {
        let help = "OLM does not copy a shipped Role to the target namespaces; \
                    grant this in the CSV";
        Draft::new(node, message, help).granting(
            cx.operator,
            &Home::of(cx.operator, access, false),
            &missing,
        )
    } else {
        advise_passing_targets(cx, workload, message, dropped).missing(&missing)
    };
    Some(
        draft
            .about(name)
            .maybe_related(
                first.grant.rule.locate_target(&first.request),
                "granted only in namespaces",
            )
            .maybe_related(dropped, "the previous version passed this")
            .modes(gaps.iter().filter_map(|gap| gap.mode))
            .effect(access.denial(&first.request, first.scope)),
    )
}

fn advise_passing_targets(
    cx: &Context,
    workload: &Workload,
    message: String,
    dropped: Option<Node>,
) -> Draft {
    let WatchSetting { watch, node } = workload.watch_setting();
    let help = "pass the target namespaces to the operator, \
                or grant list and watch under `clusterPermissions`";
    let draft = Draft::new(node, message, help);
    let draft = if watch == Watch::Absent {
        draft
            .label("no container is told which namespaces to watch")
            .yaml(setting::targets_env(dropped))
    } else {
        draft
            .label("the watch setting")
            .yaml(setting::targets_env(dropped.or(Some(node))))
    };
    match dropped {
        Some(dropped) => setting::with_restoring_fix(draft, cx, workload, dropped),
        None => draft,
    }
}
