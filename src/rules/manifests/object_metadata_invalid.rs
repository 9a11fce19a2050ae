use crate::kube::{CRD_KIND, Fault, Object, metadata_faults};
use crate::olm::CSV_KIND;
use crate::outcome::fingerprint::cause_key;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "object-metadata-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A shipped object's name, labels or annotations would be refused",
    doc: "\
The API server refuses an object whose name, labels or annotations are malformed, and that fails
the install. CRDs have a rule of their own, `crd-metadata-invalid`.

A shipped object that has a namespace is policy. OLM overrides the namespace, but `operator-sdk`
refuses the bundle.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/catalog/operator.go ExecutePlan",
        "operator-framework/operator-registry pkg/lib/bundle/validate.go validateKubectlable",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    for object in &cx.operator.objects {
        // `crd-metadata-invalid` checks CRDs, and `bundle-layout-invalid` reports a second CSV.
        if matches!(object.kind, CRD_KIND | CSV_KIND) {
            continue;
        }
        if !object.namespace().text().is_empty() {
            out.report(only_sdk_refuses(describe_namespace(object)));
        }
        for fault in metadata_faults::of(object) {
            out.report(describe_fault(object, fault));
        }
    }
}

fn describe_namespace(object: &Object) -> Draft {
    Draft::new(
        object.namespace(),
        format!("{object} has a namespace"),
        "remove the namespace",
    )
    .cause(&object.cause())
    .parts(["namespace"])
    .kin("namespace", object.name)
    .effect("OLM overrides the namespace, and operator-sdk refuses the bundle")
}

fn describe_fault(object: &Object, fault: Fault) -> Draft {
    Draft::new(fault.at, format!("{object} {}", fault.problem), fault.cure)
        .cause(&object.cause())
        .parts([cause_key(&fault.cause)])
        .effect("the API server refuses the object, and the InstallPlan fails")
}
