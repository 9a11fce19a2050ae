use super::fault_if_v1;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-preserve-unknown-fields",
    class: Class::Fault,
    severity: Error,
    summary: "A CRD sets `spec.preserveUnknownFields: true`",
    doc: "\
The API server refuses a v1 CRD that sets `spec.preserveUnknownFields: true`. In a v1beta1 CRD the
setting is policy: it is allowed there, but `operator-sdk` refuses it. A v1beta1 CRD that
leaves the field out is not reported.",
    sources: &[
        "kubernetes/apiextensions-apiserver pkg/apis/apiextensions/validation/validation.go validatePreserveUnknownFields",
    ],
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for (crd, manifest) in cx.operator.shipped_crds() {
        let setting = crd.preserve_unknown_fields();
        if !setting.is_true() {
            continue;
        }
        let draft = Draft::new(
            setting,
            format!("the CRD `{}` preserves unknown fields", manifest.name),
            "set `x-kubernetes-preserve-unknown-fields: true` in its schema instead",
        )
        .about(manifest.name)
        .effect("as apiextensions.k8s.io/v1, the API server refuses the CRD");
        out.report(fault_if_v1(crd, draft.kin("", manifest.name)));
    }
}
