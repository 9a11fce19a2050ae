use crate::olm::CSV_KIND;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "object-metadata-invalid",
    severity: Error,
    summary: "A shipped object's name, labels or annotations would be refused",
    doc: "\
A namespace on a shipped object is a warning: OLM overrides it, but `operator-sdk` refuses the bundle.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    for object in cx
        .operator
        .objects
        .iter()
        .filter(|object| !["CustomResourceDefinition", CSV_KIND].contains(&object.kind))
    {
        if object.namespace().non_empty().is_some() {
            let draft = Draft::new(
                object.namespace(),
                format!("{object} has a namespace"),
                "remove it",
            );
            out.report(
                draft
                    .cause(&object.cause())
                    .severity(Warning)
                    .effect("OLM overrides it, and operator-sdk refuses the bundle"),
            );
        }
        for (at, problem) in object.metadata_faults() {
            let draft = Draft::new(at, format!("{object} {problem}"), "correct its metadata");
            out.report(
                draft
                    .cause(&object.cause())
                    .effect("the API server refuses the object, and the InstallPlan fails"),
            );
        }
    }
}
