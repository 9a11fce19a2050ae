use crate::kube::{Fault, Workload, deployment_faults};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "deployment-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "The API server would refuse one of the CSV's deployments",
    doc: "\
The rule checks the install strategy, each deployment's name, and that its selector matches the
pod's labels. In the pod it checks the labels, restart policy, containers, volumes, mounts,
environment variables, port names and resources.

The pod's other fields are checked only for their types, by `manifest-invalid`.",
    sources: &[
        "kubernetes/kubernetes pkg/apis/apps/validation/validation.go ValidateDeployment",
        "operator-framework/operator-lifecycle-manager pkg/controller/install/resolver.go UnmarshalStrategy",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    check_strategy(bundle, out);
    for workload in &cx.operator.workloads {
        for fault in deployment_faults::of(workload) {
            if !cx.is_mistyped(fault.at) {
                out.report(describe(workload, fault).modes(bundle.modes.clone()));
            }
        }
    }
}

fn check_strategy(bundle: &Bundle, out: &mut Verdict) {
    let strategy = bundle.csv.install_strategy();
    // An absent strategy is for `csv-field-missing` to report.
    if matches!(strategy.text(), "" | "deployment") {
        return;
    }
    let draft = Draft::new(
        strategy,
        format!("`{}` is not an install strategy", strategy.text()),
        "write `deployment`",
    )
    .about("strategy")
    .effect("the CSV fails: unrecognized install strategy");
    out.report(draft);
}

fn describe(workload: &Workload, fault: Fault) -> Draft {
    let name = workload.name.text();
    Draft::new(
        fault.at,
        format!("the deployment `{name}` is invalid: {}", fault.problem),
        fault.cure,
    )
    .about(name)
    .cause(&fault.cause)
    .effect(format!(
        "the install fails: Deployment.apps \"{name}\" is invalid"
    ))
}
