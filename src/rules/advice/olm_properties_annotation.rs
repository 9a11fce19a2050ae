use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "olm-properties-annotation",
    severity: Note,
    summary: "Properties are set in a CSV annotation",
    doc: "\
`olm.properties` works, but `metadata/properties.yaml` is the place meant for them.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if let Some(node) = bundle.csv.annotation("olm.properties").existing() {
        out.report(Draft::new(
            node.key_span(),
            "properties are set in the annotation `olm.properties`",
            "move them to `metadata/properties.yaml`",
        ));
    }
}
