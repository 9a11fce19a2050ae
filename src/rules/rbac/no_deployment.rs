use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "no-deployment",
    severity: Error,
    summary: "The CSV has no deployments",
    doc: "\
`spec.install.spec.deployments` is empty. An upgrade to this bundle removes the running operator and
starts none. The usual cause is that the CSV's template was published before the generator filled it
in.",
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
    out.report(draft);
}
