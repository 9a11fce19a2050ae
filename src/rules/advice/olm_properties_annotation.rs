use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "olm-properties-annotation",
    severity: Note,
    summary: "Properties are set in a CSV annotation",
    doc: "\
`olm.properties` works, but `metadata/properties.yaml` is the place meant for them.",
    check: Check::Listing(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    if let Some(node) = cx.bundle.csv_annotation("olm.properties").existing() {
        out.report(Draft::new(
            node.key_span(),
            "properties are set in the annotation `olm.properties`",
            "move them to `metadata/properties.yaml`",
        ));
    }
}
