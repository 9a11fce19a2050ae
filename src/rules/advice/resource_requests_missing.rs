use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "resource-requests-missing",
    severity: Note,
    summary: "A container requests no CPU or memory",
    doc: "\
A namespace with a quota refuses such a pod, and elsewhere it is the first to be evicted.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    let bare = cx
        .operator
        .containers()
        .filter(|container| !container.is_init && !container.node.at("resources.requests").exists())
        .collect_vec();
    if let Some(first) = bare.first() {
        let message = format!(
            "there are no resource requests for {}",
            quoted_list(bare.iter().map(|container| container.name()))
        );
        out.report(Draft::new(
            first.node.get("name"),
            message,
            "set `resources.requests` for cpu and memory",
        ));
    }
}
