use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "icon-missing",
    class: Class::Advice,
    severity: Note,
    summary: "The CSV has no icon",
    doc: "\
OperatorHub shows a placeholder for an operator that has no icon.",
    sources: &[],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if bundle.csv.icons().next().is_none() {
        out.report(Draft::new(
            bundle.csv.icon_list(),
            "the CSV has no icon",
            "add an entry to `spec.icon`, with `base64data` and `mediatype`",
        ));
    }
}
