use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-metadata-invalid",
    severity: Error,
    summary: "A CRD's metadata would be refused",
    doc: "\
A CRD has no namespace, and its labels and annotations must be well formed. A namespace is a warning: the API server
drops it, but `operator-sdk` refuses the bundle.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    for (_, manifest) in cx.operator.shipped_crds() {
        if manifest.namespace().non_empty().is_some() {
            let draft = Draft::new(
                manifest.namespace(),
                format!("the CRD `{}` has a namespace", manifest.name),
                "remove it",
            );
            out.report(
                draft
                    .about(manifest.name)
                    .severity(Warning)
                    .effect("operator-sdk refuses the bundle"),
            );
        }
        for (at, problem) in manifest.metadata_faults() {
            out.report(
                Draft::new(
                    at,
                    format!("the CRD `{}` {problem}", manifest.name),
                    "correct its metadata",
                )
                .about(manifest.name),
            );
        }
    }
}
