use crate::kube::Fault;
use crate::olm::{AnnotatedProperties, properties};
use crate::outcome::fingerprint::cause_key;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "dependency-invalid",
    severity: Error,
    summary: "A dependency or a property is malformed",
    doc: "\
The rule reads `dependencies.yaml`, `properties.yaml` and the `olm.properties` annotation. It checks
each entry's type, the fields that the type requires, and any version range. A CEL constraint must
have a `rule`, but that expression is not compiled.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for dependency in bundle.declared_dependencies() {
        if let Some(fault) = properties::dependency_fault(dependency.node) {
            out.report(describe(fault.at, &fault));
        }
    }
    for property in bundle.declared_properties() {
        if let Some(fault) = properties::property_fault(property.node) {
            out.report(describe(fault.at, &fault));
        }
    }
    if let Some(annotated) = bundle.annotated_properties() {
        check_annotation(&annotated, out);
    }
}

fn check_annotation(annotated: &AnnotatedProperties, out: &mut Verdict) {
    let annotation = annotated.annotation;
    if !annotated.is_json_list() {
        let fault = Fault::new(
            Cause::new("properties-not-json"),
            annotation,
            "`olm.properties` is not a JSON list",
            "write the properties as a JSON list of objects, each with a `type` and a `value`",
        );
        return out.report(describe(annotation, &fault));
    }
    let faults = annotated
        .properties()
        .filter_map(|property| properties::property_fault(property.node))
        .collect_vec();
    // Every fault would point at the same string, so the first stands for all.
    if let Some(first) = faults.first() {
        let causes = faults.iter().map(|fault| cause_key(&fault.cause));
        out.report(describe(annotation, first).parts(causes));
    }
}

fn describe(at: Node, fault: &Fault) -> Draft {
    Draft::new(at, &fault.problem, &fault.cure)
        .cause(&fault.cause)
        .effect("opm refuses the bundle, or OLM cannot resolve it")
}
