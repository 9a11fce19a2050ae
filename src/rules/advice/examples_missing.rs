use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "examples-missing",
    severity: Note,
    summary: "The CSV has no `alm-examples`, or has examples under two keys",
    doc: "\
The console fills its forms from `alm-examples`. Where that is present, `olm.examples` is not read.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let (annotations, second) = (
        bundle.csv.annotations(),
        bundle.csv.annotation("olm.examples"),
    );
    if !bundle.examples().exists() && annotations.entries().next().is_some() {
        out.report(Draft::new(
            annotations,
            "the CSV has no examples",
            "add the annotation `alm-examples`",
        ));
    } else if second.exists() && bundle.csv.annotation("alm-examples").exists() {
        out.report(Draft::new(
            second.key_span(),
            "`olm.examples` is not read beside `alm-examples`",
            "merge the two",
        ));
    }
}
