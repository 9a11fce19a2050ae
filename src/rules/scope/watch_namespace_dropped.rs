use super::{setting, watch_exceeds_rbac};
use crate::kube::Workload;
use crate::rbac::{Answer, Request, Scope};
use crate::rules::context::NO_PREDECESSOR;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "watch-namespace-dropped",
    class: Class::Fault,
    severity: Warning,
    summary: "The predecessor told the operator where to watch, and this version does not",
    doc: "\
After the upgrade, an operator that was installed for some namespaces acts on all of them, and
competes with other installs.

Three changes show that it is deliberate, and are not reported: AllNamespaces is the only mode left,
a new variable or flag can carry the namespace, or an operator with CRDs moves its rules to
`clusterPermissions` in the same release.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let modes = cx.operator.namespaced_modes();
    if modes.is_empty() && !cx.operator.is_applied_directly() {
        return;
    }
    let Some(previous) = cx.predecessor() else {
        return out.skip(NO_PREDECESSOR);
    };
    for workload in &cx.operator.workloads {
        let Some(dropped) = setting::dropped(cx, workload) else {
            continue;
        };
        if went_cluster_wide(cx, previous, workload) {
            continue;
        }
        let name = workload.name.text();
        let message = format!("`{name}` is no longer told which namespaces to watch");
        let help = "pass the target namespaces again, or support only AllNamespaces";
        let draft = Draft::new(workload.watch_setting().node, message, help)
            .about(name)
            .related(dropped, "the previous version passed this")
            .effect("an install for some namespaces now acts on all of them")
            .yaml(setting::targets_env(Some(dropped)))
            .modes(modes.clone())
            .yields_to(&watch_exceeds_rbac::RULE);
        out.report(setting::with_restoring_fix(draft, cx, workload, dropped));
    }
}

/// Whether the same release moved the operator's rules from namespaces to the cluster.
fn went_cluster_wide(cx: &Context, previous: &Operator, workload: &Workload) -> bool {
    let Some(before) = setting::previous_access(cx, workload) else {
        return false;
    };
    let answers = previous
        .crds
        .iter()
        .map(|crd| before.ask(&Request::new("list", crd.group, crd.plural), Scope::Cluster));
    !previous.crds.is_empty()
        && !cx.is_allowed(Answer::any(answers))
        && setting::gained_cluster_list(cx, workload)
}
