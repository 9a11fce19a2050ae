use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "examples-invalid-json",
    class: Class::Fault,
    severity: Error,
    summary: "`alm-examples` is not a JSON list of objects",
    doc: "\
The console fills its forms from the annotation `alm-examples`. Examples that cannot be read are a
warning, and the bundle validators refuse a submission for them.",
    sources: &["operator-framework/api pkg/validation/internal/csv.go validateExamplesAnnotations"],
    requires: &[],
    check: Check::Listing(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if let Err(problem) = cx.examples() {
        let draft = Draft::new(
            bundle.csv.examples().key_span(),
            format!("the examples cannot be read: {problem}"),
            "write the examples as a JSON list of objects, each with a `kind`",
        )
        .severity(Warning)
        .effect("the console loses every example");
        out.report(draft.refused_by(Gate::Validators));
    }
}
