use crate::kube::metadata_faults;
use crate::outcome::fingerprint::cause_key;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-metadata-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A CRD's metadata would be refused",
    doc: "\
The API server refuses a CRD whose name, labels or annotations are malformed.

A CRD that has a namespace is policy. The API server drops the namespace, but `operator-sdk`
refuses the bundle.",
    sources: &[
        "kubernetes/apiextensions-apiserver pkg/apis/apiextensions/validation/validation.go ValidateCustomResourceDefinition",
        "operator-framework/api pkg/validation/internal/crd.go validateInternalCRD",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    for (_, manifest) in cx.operator.shipped_crds() {
        let name = manifest.name;
        if !manifest.namespace().text().is_empty() {
            let draft = Draft::new(
                manifest.namespace(),
                format!("the CRD `{name}` has a namespace"),
                "remove the namespace",
            )
            .about(name)
            .parts(["namespace"])
            .effect("operator-sdk refuses the bundle");
            out.report(only_sdk_refuses(draft).kin("namespace", name));
        }
        for fault in metadata_faults::of(&manifest) {
            let message = format!("the CRD `{name}` {}", fault.problem);
            let draft = Draft::new(fault.at, message, fault.cure);
            out.report(draft.about(name).parts([cause_key(&fault.cause)]));
        }
    }
}
