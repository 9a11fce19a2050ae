use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "icon-missing",
    severity: Note,
    summary: "The CSV has no icon",
    doc: "\
OperatorHub shows a placeholder.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if bundle.csv.spec("icon").items().len() == 0 {
        out.report(Draft::new(
            bundle.csv.spec("icon"),
            "the CSV has no icon",
            "add one to `spec.icon`, with `base64data` and `mediatype`",
        ));
    }
}
