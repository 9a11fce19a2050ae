use crate::kube::deployment_faults;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "deployment-invalid",
    severity: Error,
    summary: "The API server would refuse one of the CSV's deployments",
    doc: "\
Checked are the install strategy, the deployment's name, its selector against the pod's labels, and the pod's
containers, volumes, mounts, environment, port names and resources. The rest of the pod is checked only for its
fields' types.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let strategy = bundle.csv.spec("install.strategy");
    if let Some(name) = strategy.non_empty().filter(|&name| name != "deployment") {
        let draft = Draft::new(
            strategy,
            format!("`{name}` is not an install strategy"),
            "write `deployment`",
        );
        out.report(
            draft
                .about("strategy")
                .effect("the CSV fails: unrecognized install strategy"),
        );
    }
    for workload in &cx.operator.workloads {
        let name = workload.name.text();
        for fault in deployment_faults::of(workload)
            .into_iter()
            .filter(|fault| !cx.is_mistyped(fault.at))
        {
            let draft = Draft::new(
                fault.at,
                format!("the deployment `{name}` is invalid: {}", fault.problem),
                fault.cure,
            );
            let draft = draft
                .about(name)
                .cause(&fault.cause)
                .modes(bundle.modes.clone());
            out.report(draft.effect(format!(
                "the install fails: Deployment.apps \"{name}\" is invalid"
            )));
        }
    }
}
