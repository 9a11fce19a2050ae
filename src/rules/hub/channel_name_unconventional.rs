use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "channel-name-unconventional",
    severity: Note,
    summary: "No channel starts with `candidate`, `fast` or `stable`",
    doc: "\
These are the names that OLM's documentation recommends, and that tell a user what to expect.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let is_usual = |name: &str| {
        ["candidate", "fast", "stable"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    if bundle.channels().next().is_some() && !bundle.channels().any(is_usual) {
        let message = format!("the bundle is only in {}", quoted_list(bundle.channels()));
        out.report(Draft::new(
            bundle.bundle_annotation("channels.v1"),
            message,
            "consider a `stable`, `fast` or `candidate` channel",
        ));
    }
}
