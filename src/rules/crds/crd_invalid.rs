use crate::kube::{Crd, Fault, Object, crd_faults};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "The API server would refuse a CRD",
    doc: "\
The rule checks a CRD's name, group, names, scope, versions, printer columns, scale subresource and
conversion.

In a v1 CRD it checks each schema too:

- It is structural, and uses only the keywords that Kubernetes supports.
- Its list types, map types and embedded resources are consistent.
- Each pattern compiles in Go, which has no lookarounds and no backreferences.
- Each default fits its field's type, enum, bounds, pattern and fields.

CEL rules are not compiled, and a default is not held to them, to a `format` or to `oneOf` and the
like. The validators also refuse a bundle that ships a CRD twice, which is policy.",
    sources: &[
        "kubernetes/apiextensions-apiserver pkg/apis/apiextensions/validation/validation.go ValidateCustomResourceDefinition",
        "kubernetes/apiextensions-apiserver pkg/apiserver/schema/validation.go ValidateStructural",
        "kubernetes/apiextensions-apiserver pkg/apiserver/schema/defaulting/validation.go ValidateDefaults",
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
        // v1beta1 asked far less of a schema, and no supported Kubernetes serves it.
        if crd.is_v1() {
            check_schemas(cx, crd, manifest, out);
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

fn check_schemas(cx: &Context, crd: &Crd, manifest: Object, out: &mut Verdict) {
    for version in crd.versions() {
        if version.schema.exists() {
            for fault in cx
                .package
                .schemas
                .faults(version.schema, version.has_status)
            {
                out.report(describe_fault(manifest, fault));
            }
        }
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
    .kin(fault.problem, manifest.name)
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
