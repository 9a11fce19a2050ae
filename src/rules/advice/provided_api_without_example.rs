use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "provided-api-without-example",
    severity: Note,
    summary: "An owned API has no example",
    doc: "\
The console starts the user from an empty form for it.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let (Ok(examples), true) = (cx.examples(), bundle.examples().exists()) else {
        return;
    };
    let lacking = bundle
        .provided_apis()
        .into_iter()
        .filter(|(api, _)| !examples.contains(api))
        .collect_vec();
    if let Some((_, at)) = lacking.first() {
        let message = format!(
            "there is no example of {}",
            and_list(lacking.iter().map(|(api, _)| api))
        );
        out.report(Draft::new(
            *at,
            message,
            "add one of each to `alm-examples`",
        ));
    }
}
