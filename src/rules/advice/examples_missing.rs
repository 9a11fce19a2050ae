use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "examples-missing",
    class: Class::Advice,
    severity: Note,
    summary: "The CSV has no `alm-examples`, or has examples under two keys",
    doc: "\
The console fills its forms from the annotation `alm-examples`. The bundle validators accept
`olm.examples` in its place, but do not read `olm.examples` when a CSV has both.",
    sources: &[],
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let csv = &bundle.csv;
    // That is for `csv-annotations-missing` to report.
    if !csv.has_annotations() {
        return;
    }
    if !csv.examples().exists() {
        let draft = Draft::new(
            csv.annotations(),
            "the CSV has no examples",
            "add the annotation `alm-examples`",
        );
        out.report(draft.parts(["absent"]));
    } else if csv.alm_examples().exists() && csv.olm_examples().exists() {
        let draft = Draft::new(
            csv.olm_examples().key_span(),
            "`olm.examples` is not read beside `alm-examples`",
            "move these examples into `alm-examples`",
        );
        out.report(draft.parts(["repeated"]));
    }
}
