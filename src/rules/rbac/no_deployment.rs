use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "no-deployment",
    class: Class::Fault,
    severity: Error,
    summary: "The CSV has no deployments",
    doc:
        "\
`spec.install.spec.deployments` is absent or empty. The usual cause is that the CSV's template was
published before the generator filled it in.

The API server refuses a CSV without the list. An upgrade to an empty list removes the running
operator and starts none. Otherwise an empty list is a warning, since a bundle may bring only CRDs.",
    sources: &["operator-framework/api crds/operators.coreos.com_clusterserviceversions.yaml"],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if !cx.operator.workloads.is_empty() {
        return;
    }
    let previous = cx.predecessor().and_then(Operator::main_workload);
    let draft = Draft::new(
        bundle.csv.deployments(),
        "the CSV has no deployments",
        "generate the bundle again",
    )
    .maybe_related(
        previous.map(|workload| workload.name),
        "the previous version ran this",
    )
    .effect("no operator runs")
    .modes(bundle.modes.clone());
    if !bundle.csv.deployments().exists() {
        out.report(draft.effect("the API server refuses the CSV: deployments: Required value"));
    } else if previous.is_some() {
        out.report(draft);
    } else {
        out.report(draft.severity(Warning));
    }
}
