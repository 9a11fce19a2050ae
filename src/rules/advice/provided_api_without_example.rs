use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "provided-api-without-example",
    class: Class::Advice,
    severity: Note,
    summary: "An owned API has no example",
    doc: "\
When `alm-examples` has no example of an API, the console gives the user an empty form for it.",
    sources: &[],
    requires: &[],
    check: Check::Listing(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    // That is for `examples-missing` to report.
    if !bundle.csv.examples().exists() {
        return;
    }
    // Examples that cannot be read are for `examples-invalid-json` to report.
    let Ok(examples) = cx.examples() else {
        return;
    };
    let mut lacking = bundle.owned_apis();
    lacking.retain(|owned| !examples.contains(&owned.api));
    let Some(first) = lacking.first() else {
        return;
    };
    let apis = lacking.iter().map(|owned| &owned.api).collect_vec();
    let parts = apis
        .iter()
        .map(|api| format!("{} {}", api.api_version, api.kind));
    let draft = Draft::new(
        first.kind_node,
        format!("there is no example of {}", and_list(&apis)),
        "add an example of each API to `alm-examples`",
    );
    out.report(draft.parts(parts));
}
