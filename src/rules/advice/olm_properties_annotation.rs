use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "olm-properties-annotation",
    class: Class::Advice,
    severity: Note,
    summary: "Properties are set in a CSV annotation",
    doc: "\
A bundle's properties belong in `metadata/properties.yaml`. The annotation `olm.properties` works
too, but the bundle validators warn of it.",
    sources: &[],
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let annotation = bundle.csv.properties_annotation();
    if annotation.exists() {
        out.report(Draft::new(
            annotation.key_span(),
            "properties are set in the annotation `olm.properties`",
            "move the properties to `metadata/properties.yaml`",
        ));
    }
}
