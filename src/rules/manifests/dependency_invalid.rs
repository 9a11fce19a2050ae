use crate::kube::Fault;
use crate::olm::properties::Harm;
use crate::olm::{AnnotatedProperties, properties};
use crate::outcome::fingerprint::cause_key;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "dependency-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A dependency or a property is malformed",
    doc: "\
The rule reads `dependencies.yaml`, `properties.yaml` and the `olm.properties` annotation. It checks
each entry's type, the fields that the type requires, and any version range. A CEL constraint must
have a `rule`, but that expression is not compiled.

OLM ignores a dependency on a label or of an unknown type, so a fault in one is policy. A property of
a custom type may have any value, or none. An annotation that is not JSON is a warning.",
    sources: &[
        "operator-framework/operator-registry pkg/registry/registry_to_model.go ObjectsAndPropertiesFromBundle",
        "operator-framework/operator-lifecycle-manager pkg/controller/registry/resolver/resolver.go predicateForProperty",
        "operator-framework/operator-registry pkg/lib/bundle/validate.go validateDependencies",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

/// The types of dependency that OLM's resolver acts on.
const RESOLVED_TYPES: &[&str] = &["olm.constraint", "olm.gvk", "olm.package"];

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for dependency in bundle.declared_dependencies() {
        if let Some(fault) = properties::dependency_fault(dependency.node) {
            let draft = describe(fault.at, &fault);
            if RESOLVED_TYPES.contains(&dependency.type_name()) {
                out.report(draft);
            } else {
                let effect = "the validators refuse the bundle, and OLM ignores the entry";
                out.report(draft.class(Class::Policy).effect(effect));
            }
        }
    }
    for property in bundle.declared_properties() {
        if let Some(fault) = properties::property_fault(property.node) {
            out.report(by_harm(describe(fault.at, &fault), property.node, &fault));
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
        let draft = describe(annotation, &fault)
            .severity(Warning)
            .effect("opm drops every property in the annotation");
        return out.report(draft);
    }
    let mut faults = Vec::new();
    for property in annotated.properties() {
        if let Some(fault) = properties::property_fault(property.node) {
            faults.push((property.node, fault));
        }
    }
    faults.sort_by_key(|(property, fault)| Harm::of(*property, fault) == Harm::Ignored);
    // Every fault would point at the same string, so the first stands for all.
    if let Some((property, first)) = faults.first() {
        let causes = faults.iter().map(|(_, fault)| cause_key(&fault.cause));
        let draft = describe(annotation, first).parts(causes);
        out.report(by_harm(draft, *property, first));
    }
}

fn by_harm(draft: Draft, property: Node, fault: &Fault) -> Draft {
    match Harm::of(property, fault) {
        Harm::Refused | Harm::Unresolvable => draft,
        Harm::Ignored => draft.severity(Note).effect("the property does nothing"),
    }
}

fn describe(at: Node, fault: &Fault) -> Draft {
    Draft::new(at, &fault.problem, &fault.cure)
        .cause(&fault.cause)
        .effect("opm refuses the bundle, or OLM cannot resolve it")
}
