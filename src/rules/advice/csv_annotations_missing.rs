use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-annotations-missing",
    class: Class::Advice,
    severity: Note,
    summary: "The CSV has no annotations",
    doc: "\
The console takes an operator's examples, categories and short description from the CSV's
annotations.",
    sources: &[],
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if !bundle.csv.has_annotations() {
        out.report(Draft::new(
            bundle.csv.annotations(),
            "the CSV has no annotations",
            "add `alm-examples`, `categories` and `description`",
        ));
    }
}
