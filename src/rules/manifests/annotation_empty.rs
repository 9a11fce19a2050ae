use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "annotation-empty",
    severity: Error,
    summary: "A channel annotation is present and empty",
    doc: "\
The bundle validators refuse an empty list of channels, and an empty default channel.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for (name, help) in [
        ("channels.v1", "name a channel"),
        ("channel.default.v1", "name a channel, or remove the line"),
    ] {
        let node = bundle.bundle_annotation(name);
        if node.exists() && node.text().trim().is_empty() {
            out.report(
                Draft::new(node, format!("the annotation `{name}` is empty"), help).about(name),
            );
        }
    }
}
