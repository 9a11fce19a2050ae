use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "network-policy-shipped",
    severity: Error,
    summary: "The bundle ships a NetworkPolicy",
    doc: "\
The pipelines refuse it, since OLM installs that kind only in recent OpenShift releases.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    for object in cx
        .operator
        .objects
        .iter()
        .filter(|object| object.kind == "NetworkPolicy")
    {
        out.report(
            Draft::new(
                object.node.get("kind"),
                format!("the bundle ships {object}"),
                "remove it, and let the operator create it",
            )
            .about(object.name),
        );
    }
}
