use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "webhook-deployment-missing",
    severity: Error,
    summary: "A webhook or an API service names no deployment of the CSV",
    doc: "\
OLM makes the Service and the certificate for the deployment in `deploymentName`. Without it the CSV never succeeds.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let names = cx
        .operator
        .workloads
        .iter()
        .map(|workload| workload.name.text())
        .collect_vec();
    let served = bundle
        .csv
        .spec("webhookdefinitions")
        .items()
        .chain(bundle.csv.spec("apiservicedefinitions.owned").items());
    let unknown = served
        .map(|entry| entry.get("deploymentName"))
        .filter(|name| !names.is_empty() && !names.contains(&name.text()));
    for name in unknown.unique_by(|name| name.text()) {
        let draft = Draft::new(
            name,
            format!("the CSV has no deployment `{}`", name.text()),
            format!("name one of {}", quoted_list(&names)),
        );
        out.report(
            draft
                .about(name.text())
                .effect("the install fails: no deployment serves the webhook"),
        );
    }
}
