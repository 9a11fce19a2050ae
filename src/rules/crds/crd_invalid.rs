use crate::kube::{Fault, crd_faults};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-invalid",
    severity: Error,
    summary: "The API server would refuse a CRD",
    doc: "\
Checked are its name, group, names, scope, versions, printer columns, subresources and conversion, and that it is
shipped once. The inside of its schema is not validated.",
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for (crd, manifest) in cx.operator.shipped_crds() {
        for Fault {
            cause,
            at,
            problem,
            cure,
        } in crd_faults::of(crd, manifest)
        {
            let draft = Draft::new(
                at,
                format!("the CRD `{}` is invalid: {problem}", manifest.name),
                cure,
            );
            out.report(
                draft
                    .about(manifest.name)
                    .cause(&cause)
                    .effect("the API server refuses the CRD, and the install fails"),
            );
        }
    }
    for (_, second) in cx
        .operator
        .shipped_crds()
        .filter(|_| !cx.operator.is_applied_directly())
        .duplicates_by(|(_, manifest)| manifest.name)
    {
        let draft = Draft::new(
            second.node.at("metadata.name"),
            format!("the CRD `{}` is shipped twice", second.name),
            "remove one",
        );
        out.report(draft.about(second.name).effect("the bundle is refused"));
    }
}
