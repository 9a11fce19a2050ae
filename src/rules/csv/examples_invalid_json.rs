use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "examples-invalid-json",
    severity: Error,
    summary: "`alm-examples` is not a JSON list of objects",
    doc: "\
The console fills its forms from the annotation `alm-examples`. The bundle validators refuse a
bundle whose examples cannot be read.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if let Err(problem) = cx.examples() {
        out.report(Draft::new(
            bundle.csv.examples().key_span(),
            format!("the examples cannot be read: {problem}"),
            "write the examples as a JSON list of objects, each with a `kind`",
        ));
    }
}
