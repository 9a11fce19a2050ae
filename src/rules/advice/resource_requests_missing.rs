use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "resource-requests-missing",
    class: Class::Advice,
    severity: Note,
    summary: "A container requests no CPU or memory",
    doc: "\
A namespace with a quota on CPU or memory refuses a pod that requests none. Elsewhere such a pod is
the first to be evicted. Init containers are not checked.",
    sources: &[],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    let containers = cx.operator.containers();
    let lacking = containers
        .filter(|container| !container.is_init && !container.resource_requests().exists())
        .collect_vec();
    let Some(first) = lacking.first() else {
        return;
    };
    let names = lacking
        .iter()
        .map(|container| container.name())
        .collect_vec();
    let draft = Draft::new(
        first.name_node(),
        format!("there are no resource requests for {}", quoted_list(&names)),
        "set `resources.requests` for cpu and memory",
    );
    out.report(draft.parts(names));
}
