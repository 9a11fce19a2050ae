use crate::kube::{Fault, Object, crd_faults};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "The API server would refuse a CRD",
    doc: "\
The rule checks a CRD's name, group, names, scope, versions, printer columns, scale subresource and
conversion. It also checks that a bundle ships each CRD only once. The inside of a CRD's schema is
not checked.",
    sources: &[
        "kubernetes/apiextensions-apiserver pkg/apis/apiextensions/validation/validation.go ValidateCustomResourceDefinition",
        "operator-framework/api pkg/validation/internal/bundle.go validateOwnedCRDs",
    ],
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for (crd, manifest) in cx.operator.shipped_crds() {
        for fault in crd_faults::of(crd, manifest) {
            out.report(describe_fault(manifest, fault));
        }
    }
    // It is the bundle validators that refuse a second copy, and not the API server.
    if cx.operator.is_applied_directly() {
        return;
    }
    let manifests = cx.operator.shipped_crds().map(|(_, manifest)| manifest);
    for copy in manifests.duplicates_by(|manifest| manifest.name) {
        out.report(describe_copy(copy));
    }
}

fn describe_fault(manifest: Object, fault: Fault) -> Draft {
    Draft::new(
        fault.at,
        format!("the CRD `{}` is invalid: {}", manifest.name, fault.problem),
        fault.cure,
    )
    .about(manifest.name)
    .cause(&fault.cause)
    .kin(fault.cause.name, manifest.name)
    // Several names or versions can have the same cause.
    .parts(fault.at.non_empty())
    .effect("the API server refuses the CRD, and the install fails")
}

fn describe_copy(copy: Object) -> Draft {
    Draft::new(
        copy.name_node(),
        format!("the CRD `{}` is shipped twice", copy.name),
        "remove one of the two manifests",
    )
    .about(copy.name)
    .class(Class::Policy)
    .effect("the bundle validators refuse it, and OLM installs only one copy")
}
