use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "webhook-deployment-missing",
    class: Class::Fault,
    severity: Error,
    summary: "A webhook or an API service names no deployment of the CSV",
    doc: "\
For each webhook and each owned API service, OLM gives a Service and a certificate to the
deployment in `deploymentName`. If the CSV has no such deployment, the install never succeeds.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/olm/apiservices.go updateDeploymentSpecsWithAPIServiceData",
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/olm/requirements.go requirementStatus",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let workloads = cx.operator.workloads.iter();
    let deployments = workloads.map(|workload| workload.name.text()).collect_vec();
    // That is for `no-deployment` to report.
    if deployments.is_empty() {
        return;
    }
    let named = bundle.csv.serving_deployments();
    let missing = named.filter(|name| !deployments.contains(&name.text()));
    for name in missing.unique_by(|name| name.text()) {
        let draft = Draft::new(
            name,
            format!("the CSV has no deployment `{}`", name.text()),
            format!("name one of {}", quoted_list(&deployments)),
        )
        .about(name.text())
        .effect("the install fails: no deployment serves the webhook");
        out.report(draft);
    }
}
