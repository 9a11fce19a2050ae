use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-annotations-missing",
    severity: Note,
    summary: "The CSV has no annotations",
    doc: "\
The console takes the operator's examples, categories and short description from them.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let node = bundle.csv.annotations();
    if node.entries().next().is_none() {
        out.report(Draft::new(
            node,
            "the CSV has no annotations",
            "add `alm-examples`, `categories` and `description`",
        ));
    }
}
