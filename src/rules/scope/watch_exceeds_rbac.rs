use super::{dropped_setting, targets_env};
use crate::kube::Workload;
use crate::olm::Mode;
use crate::operator::Watch;
use crate::platform::resources;
use crate::rbac::{Access, Grant, Request, Scope, Setup};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "watch-exceeds-rbac",
    severity: Error,
    summary: "The operator watches further than its RBAC reaches",
    doc: "\
With no watch setting an operator lists across the cluster, but outside AllNamespaces its `permissions` hold only in
its own and its target namespaces. The cache never syncs, and no controller starts.

It is an error when the predecessor passed a namespace, this version passes none, something can be listed only through
`permissions`, and no cluster-wide `list` was added to make up for it.

It is a warning when an owned CRD can be listed somewhere, but not where the setting points in a supported mode. With no
setting at all, any variable, flag or `envFrom` that could carry a namespace keeps it quiet.",
    check: Check::Install(check),
};

/// Scaffolding grants these in a Role, for the leader lock and for reporting. No controller watches them.
const NEVER_CACHED: &[&str] = &["leases", "events"];

/// Something that an account may list, but not where it watches.
struct Gap<'s, 'a> {
    request: Request<'a>,
    grant: &'s Grant<'a>,
    scope: Scope<'a>,
    mode: Option<Mode>,
}

fn check(cx: &Context, out: &mut Verdict) {
    for workload in &cx.bundle.workloads {
        let dropped = dropped_setting(cx, workload);
        let gaps = if dropped.is_some() && !gained_cluster_list(cx, workload) {
            namespaced_lists(cx, workload)
        } else {
            Vec::new()
        };
        if !gaps.is_empty() {
            out.report(describe(cx, workload, &gaps, dropped));
        } else if cx.is_operator(workload) {
            let gaps = owned_crd_gaps(cx, workload, out);
            out.extend(
                (!gaps.is_empty())
                    .then(|| describe(cx, workload, &gaps, dropped).severity(Warning)),
            );
        }
    }
}

fn listable<'s, 'a>(access: &'s Access<'a>) -> impl Iterator<Item = (Request<'a>, &'s Grant<'a>)> {
    access.authored().flat_map(|grant| {
        let pairs = itertools::iproduct!(&grant.rule.groups, &grant.rule.resources);
        let lists = pairs.map(|(group, resource)| Request::new("list", group, resource));
        lists
            .filter(|list| !list.resource.contains('/') && grant.rule.allows(list))
            .map(move |list| (list, grant))
    })
}

fn namespaced_lists<'s, 'a>(cx: &'s Context<'a>, workload: &Workload) -> Vec<Gap<'s, 'a>> {
    let mut gaps = Vec::new();
    for setup in cx.setups().iter().filter(|setup| setup.is_namespaced()) {
        let Some(access) = setup
            .access(workload.account())
            .filter(|access| !access.has_opaque_role)
        else {
            continue;
        };
        let lists = listable(access).filter(|(list, grant)| {
            grant.is_from_role(cx.bundle)
                && !NEVER_CACHED.contains(&list.resource)
                && !resources::names_nothing(list.group, list.resource)
                && !cx.bundle.is_cluster_scoped(list.group, list.resource)
                && !access.allows(list, Scope::Cluster)
        });
        gaps.extend(lists.map(|(request, grant)| Gap {
            request,
            grant,
            scope: Scope::Cluster,
            mode: setup.install.mode,
        }));
    }
    gaps
}

/// Whether something that the predecessor could list only in namespaces can now be listed everywhere.
pub(super) fn gained_cluster_list(cx: &Context, workload: &Workload) -> bool {
    let before = cx.predecessor.map(|previous| Setup::new(previous, None));
    let before = before
        .as_ref()
        .zip(cx.previous_workload(workload))
        .and_then(|(setup, old)| setup.access(old.account()));
    before
        .zip(cx.access(workload.account()))
        .is_some_and(|(before, now)| {
            listable(before).any(|(list, _)| {
                !before.allows(&list, Scope::Cluster) && now.allows(&list, Scope::Cluster)
            })
        })
}

fn owned_crd_gaps<'s, 'a>(
    cx: &'s Context<'a>,
    workload: &Workload<'a>,
    out: &mut Verdict,
) -> Vec<Gap<'s, 'a>> {
    let watch = workload.visible_watch();
    let mut gaps = Vec::new();
    for setup in cx.setups() {
        let Some(access) = setup
            .access(workload.account())
            .filter(|access| !access.has_opaque_role)
        else {
            continue;
        };
        let scopes = setup
            .install
            .watched(watch, access.home)
            .unwrap_or(vec![Scope::Cluster]);
        for crd in cx
            .bundle
            .crds
            .iter()
            .filter(|crd| (crd.is_owned || cx.bundle.is_plain()) && !crd.is_cluster_scoped())
        {
            let request = Request::new("list", crd.group, crd.plural);
            let uncovered = scopes
                .iter()
                .find(|&&scope| !access.allows(&request, scope));
            let found = uncovered.zip(access.grant_anywhere(&request));
            gaps.extend(found.map(|(&scope, grant)| Gap {
                request,
                grant,
                scope,
                mode: setup.install.mode,
            }));
        }
    }
    if watch == Watch::Hidden && !gaps.is_empty() {
        out.skip("the watch scope comes from a value that the manifests do not show");
        gaps.clear();
    }
    gaps
}

fn describe(cx: &Context, workload: &Workload, gaps: &[Gap], dropped: Option<Node>) -> Draft {
    let ((watch, setting), first, account) = (workload.watch(), &gaps[0], workload.account());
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
    let watched = first
        .scope
        .namespace()
        .map_or("all namespaces".to_owned(), |name| format!("`{name}`"));
    let message = format!(
        "`{}` watches {watched}, but may list {} only in some",
        workload.name.text(),
        and_list(lists.iter().map(Request::qualified_resource))
    );
    let draft = if cx.bundle.is_plain() {
        Draft::new(setting, message, "set WATCH_NAMESPACE to a namespace where it is granted, or grant this where it watches").granting(cx.bundle, account, true, missing.iter().copied())
    } else if watch == Watch::Targets {
        let help = "OLM does not copy a shipped Role to the targets; grant it in the CSV";
        Draft::new(setting, message, help).granting(
            cx.bundle,
            account,
            false,
            missing.iter().copied(),
        )
    } else {
        let help = "pass the target namespaces to the operator, or grant list and watch under `clusterPermissions`";
        let label = if watch == Watch::Absent {
            "no container is told which namespaces to watch"
        } else {
            "the watch setting"
        };
        Draft::new(setting, message, help)
            .label(label)
            .yaml(targets_env(
                dropped.or(Some(setting).filter(|_| watch != Watch::Absent)),
            ))
            .fix(dropped.and_then(|dropped| super::restored(cx, workload, dropped)))
    };
    draft
        .about(workload.name.text())
        .maybe_related(
            first.grant.rule.locate("resources", first.request.resource),
            "granted only in namespaces",
        )
        .maybe_related(dropped, "the previous version passed this")
        .modes(gaps.iter().filter_map(|gap| gap.mode))
        .effect(
            cx.access(account)
                .map(|access| access.denial(&first.request, first.scope))
                .unwrap_or_default(),
        )
        .missing(missing)
}
