use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-preserve-unknown-fields",
    severity: Error,
    summary: "A CRD sets `spec.preserveUnknownFields: true`",
    doc: "\
The v1 API refuses it. A v1beta1 CRD may set it, but cannot move to v1 that way, so there it is a warning. A v1beta1
CRD that leaves the field out is not reported.",
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for (_, manifest) in cx.operator.shipped_crds() {
        let node = manifest.node.at("spec.preserveUnknownFields");
        if node.is_true() {
            let draft = Draft::new(
                node,
                format!("the CRD `{}` preserves unknown fields", manifest.name),
                "set `x-kubernetes-preserve-unknown-fields: true` in its schema instead",
            );
            let draft = draft
                .about(manifest.name)
                .effect("as apiextensions.k8s.io/v1, the API server refuses the CRD");
            out.report(draft.severity(if manifest.version() == "v1" {
                Error
            } else {
                Warning
            }));
        }
    }
}
