use crate::kube::Fault;
use crate::olm::properties;
use crate::rules::prelude::*;
use crate::yaml::{File, Kind};

pub const RULE: Rule = Rule {
    id: "dependency-invalid",
    severity: Error,
    summary: "A dependency or a property is malformed",
    doc: "\
Checked are `dependencies.yaml`, `properties.yaml` and the `olm.properties` annotation: each entry's type, the fields
that the type requires, and version ranges. A CEL rule must be present; it is not compiled.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let dependencies = bundle
        .metadata_list("dependencies")
        .items()
        .filter_map(properties::dependency_fault);
    let listed = bundle
        .metadata_list("properties")
        .items()
        .filter_map(properties::property_fault);
    let annotation = bundle.csv.annotation("olm.properties");
    let embedded = File::new(String::new(), annotation.text().as_bytes());
    let annotated = match embedded.documents().next() {
        _ if annotation.text().is_empty() => None,
        Some(list)
            if list.kind() == Kind::List
                && serde_json::from_str::<serde::de::IgnoredAny>(annotation.text()).is_ok() =>
        {
            list.items()
                .find_map(properties::property_fault)
                .map(|fault| Fault {
                    at: annotation,
                    ..fault
                })
        }
        _ => Some(Fault::new(
            Cause::new("properties-not-json"),
            annotation,
            "`olm.properties` is not a JSON list",
            "correct the entry",
        )),
    };
    for fault in dependencies.chain(listed).chain(annotated) {
        out.report(
            Draft::new(fault.at, fault.problem, fault.cure)
                .cause(&fault.cause)
                .effect("opm refuses the bundle, or OLM cannot resolve it"),
        );
    }
}
