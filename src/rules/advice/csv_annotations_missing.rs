use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-annotations-missing",
    severity: Note,
    summary: "The CSV has no annotations",
    doc: "\
The console takes the operator's examples, categories and short description from them.",
    check: Check::Listing(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let node = cx.bundle.csv_annotations;
    if node.entries().next().is_none() {
        out.report(Draft::new(
            node,
            "the CSV has no annotations",
            "add `alm-examples`, `categories` and `description`",
        ));
    }
}
