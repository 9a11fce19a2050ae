use super::{dropped_setting, targets_env, watch_exceeds_rbac};
use crate::kube::Workload;
use crate::rbac::{Request, Scope, Setup};
use crate::rules::context::NO_PREDECESSOR;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "watch-namespace-dropped",
    severity: Warning,
    summary: "The predecessor told the operator where to watch, and this version does not",
    doc: "\
After the upgrade, an operator installed for some namespaces acts on all of them, and competes with other installs.

It stays quiet when AllNamespaces is now the only mode, when a new variable or flag carries the namespace, and when the
rules of an operator with CRDs moved to `clusterPermissions` in the same release, which shows a deliberate switch.",
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let modes = cx.bundle.namespaced_modes();
    if modes.is_empty() && !cx.bundle.is_plain() {
        return;
    }
    if cx.predecessor.is_none() {
        return out.skip(NO_PREDECESSOR);
    }
    for workload in &cx.bundle.workloads {
        let Some(dropped) =
            dropped_setting(cx, workload).filter(|_| !went_cluster_wide(cx, workload))
        else {
            continue;
        };
        let message = format!(
            "`{}` is no longer told which namespaces to watch",
            workload.name.text()
        );
        let draft = Draft::new(
            workload.watch().1,
            message,
            "pass the target namespaces again, or support only AllNamespaces",
        )
        .related(dropped, "the previous version passed this")
        .effect("an install for some namespaces now acts on all of them")
        .yaml(targets_env(Some(dropped)))
        .fix(super::restored(cx, workload, dropped));
        out.report(
            draft
                .about(workload.name.text())
                .modes(modes.clone())
                .yields_to(&watch_exceeds_rbac::RULE),
        );
    }
}

fn went_cluster_wide(cx: &Context, workload: &Workload) -> bool {
    let Some((previous, old)) = cx.predecessor.zip(cx.previous_workload(workload)) else {
        return false;
    };
    let was_namespaced = Setup::new(previous, None)
        .access(old.account())
        .is_some_and(|before| {
            !previous.crds.iter().any(|crd| {
                before.allows(&Request::new("list", crd.group, crd.plural), Scope::Cluster)
            })
        });
    !previous.crds.is_empty()
        && was_namespaced
        && watch_exceeds_rbac::gained_cluster_list(cx, workload)
}
