use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "no-deployment",
    severity: Error,
    summary: "The CSV installs nothing",
    doc: "\
`spec.install.spec.deployments` is empty. An upgrade to this bundle removes the running operator and starts none. It
usually means that the CSV's template was published before the generator filled it in.",
    check: Check::Bundle(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    if cx.bundle.workloads.is_empty() {
        let draft = Draft::new(
            cx.bundle.spec("install.spec.deployments"),
            "the CSV has no deployments",
            "generate the bundle again",
        );
        let previous = cx
            .predecessor
            .and_then(|previous| previous.operator())
            .map(|operator| operator.name);
        out.report(
            draft
                .maybe_related(previous, "the previous version ran this")
                .effect("no operator runs")
                .modes(cx.bundle.modes.clone()),
        );
    }
}
