use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "examples-missing",
    severity: Note,
    summary: "The CSV has no `alm-examples`, or has examples under two keys",
    doc: "\
The console fills its forms from `alm-examples`. Where that is present, `olm.examples` is not read.",
    check: Check::Listing(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let (annotations, second) = (
        cx.bundle.csv_annotations,
        cx.bundle.csv_annotation("olm.examples"),
    );
    if !cx.bundle.examples().exists() && annotations.entries().next().is_some() {
        out.report(Draft::new(
            annotations,
            "the CSV has no examples",
            "add the annotation `alm-examples`",
        ));
    } else if second.exists() && cx.bundle.csv_annotation("alm-examples").exists() {
        out.report(Draft::new(
            second.key_span(),
            "`olm.examples` is not read beside `alm-examples`",
            "merge the two",
        ));
    }
}
