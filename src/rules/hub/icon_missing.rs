use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "icon-missing",
    severity: Note,
    summary: "The CSV has no icon",
    doc: "\
OperatorHub shows a placeholder.",
    check: Check::Bundle(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    if cx.bundle.spec("icon").items().len() == 0 {
        out.report(Draft::new(
            cx.bundle.spec("icon"),
            "the CSV has no icon",
            "add one to `spec.icon`, with `base64data` and `mediatype`",
        ));
    }
}
