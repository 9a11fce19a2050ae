use crate::kube::names;
use crate::olm::properties::REQUIREMENT_TYPES;
use crate::olm::{ApiServiceDescription, Declaration, Form};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "v1-feature-unsupported",
    class: Class::Fault,
    severity: Error,
    summary: "The bundle uses something that OLM v1 refuses",
    doc: "\
OLM v1 refuses to install a bundle that has any of these:

- A dependency, since OLM v1 resolves none. A required CRD, a required API service, an entry of
  `dependencies.yaml` and a property that requires something are all dependencies. A
  dependency on a label is ignored.
- An owned API service.
- A deployment name that is repeated or malformed.
- Its annotations in a file other than `metadata/annotations.yaml`.
- A folder in `manifests/`.",
    sources: &[
        "operator-framework/operator-controller internal/operator-controller/resolve/validation.go NoDependencyValidation",
        "operator-framework/operator-controller internal/operator-controller/applier/provider.go RegistryV1ManifestProvider.Get",
        "operator-framework/operator-controller internal/operator-controller/rukpak/bundle/source/source.go GetBundle",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    check_dependencies(bundle, out);
    check_api_services(bundle, out);
    check_deployment_names(cx.operator, out);
    check_annotations_file(bundle, out);
    check_folders(cx.operator, bundle, out);
}

/// Something that a bundle needs from another.
struct Dependency<'a> {
    node: Node<'a>,
    /// Tells it from the bundle's other dependencies.
    identity: String,
}

fn check_dependencies(bundle: &Bundle, out: &mut Verdict) {
    let dependencies = dependencies(bundle);
    let Some(first) = dependencies.first() else {
        return;
    };
    let draft = Draft::new(
        first.node,
        "OLM v1 does not support dependencies",
        "remove the dependencies, and check for what is needed at run time",
    )
    .cause(&Cause::new("v1-dependencies"))
    .parts(dependencies.iter().map(|dependency| &dependency.identity));
    out.report(draft);
}

fn dependencies<'a>(bundle: &Bundle<'a>) -> Vec<Dependency<'a>> {
    let mut dependencies = Vec::new();
    for crd in bundle.csv.required_crd_descriptions() {
        dependencies.push(Dependency {
            node: crd.node,
            identity: crd.name.text().to_owned(),
        });
    }
    for service in bundle.csv.required_api_services() {
        dependencies.push(Dependency {
            node: service.node,
            identity: service_identity(&service),
        });
    }
    let requirements = bundle.declared_properties().filter(is_requirement);
    // opm passes a label on under a type that OLM v1 does not look at.
    let declared = bundle
        .declared_dependencies()
        .filter(|dependency| dependency.type_name() != "olm.label");
    for declaration in declared.chain(requirements) {
        let value = declaration.value().to_json();
        dependencies.push(Dependency {
            node: declaration.node,
            identity: format!("{} {value}", declaration.type_name()),
        });
    }
    let annotation = bundle.csv.properties_annotation();
    if mentions_requirement(annotation.text()) {
        dependencies.push(Dependency {
            node: annotation,
            identity: annotation.text().to_owned(),
        });
    }
    dependencies
}

fn is_requirement(property: &Declaration) -> bool {
    REQUIREMENT_TYPES.contains(&property.type_name())
}

/// As [`is_requirement`], for properties that are written as JSON, even if that is malformed.
fn mentions_requirement(json: &str) -> bool {
    let mut types = REQUIREMENT_TYPES.iter();
    types.any(|kind| json.contains(&format!("\"{kind}\"")))
}

fn service_identity(service: &ApiServiceDescription) -> String {
    format!("{} {}", service.group(), service.kind().text())
}

fn check_api_services(bundle: &Bundle, out: &mut Verdict) {
    let services = bundle.csv.owned_api_services().collect_vec();
    let Some(first) = services.first() else {
        return;
    };
    let draft = Draft::new(
        first.node,
        "OLM v1 does not support owned API services",
        "let the operator register its API services",
    )
    .cause(&Cause::new("v1-api-services"))
    .parts(services.iter().map(service_identity));
    out.report(draft);
}

fn check_deployment_names(operator: &Operator, out: &mut Verdict) {
    let deployments = operator.workloads.iter().map(|workload| workload.name);
    let repeated = deployments.clone().duplicates_by(|name| name.text());
    let malformed = deployments.filter(|name| !names::is_dns_subdomain(name.text()));
    for name in repeated.chain(malformed) {
        let draft = Draft::new(
            name,
            "OLM v1 does not support a repeated or malformed deployment name",
            "rename the deployment",
        )
        .cause(&Cause::new("v1-deployment-name"))
        .parts([name.text()]);
        out.report(draft);
    }
}

/// OLM's other tools find the annotations in any file of `metadata/`.
fn check_annotations_file(bundle: &Bundle, out: &mut Verdict) {
    if bundle.files.form != Form::Bundle || !bundle.annotations.exists() {
        return;
    }
    if bundle.annotations.file.name() != "annotations.yaml" {
        let draft = Draft::new(
            bundle.annotations,
            "OLM v1 reads a bundle's annotations only from `metadata/annotations.yaml`",
            "name the file `metadata/annotations.yaml`",
        );
        out.report(draft.cause(&Cause::new("v1-annotations-file")));
    }
}

fn check_folders(operator: &Operator, bundle: &Bundle, out: &mut Verdict) {
    // A stray is a folder or a dot file.
    let strays = bundle.files.strays.iter();
    let folders = strays.filter(|name| !name.starts_with('.')).collect_vec();
    if folders.is_empty() {
        return;
    }
    let draft = Draft::new(
        Node::absent(&operator.input.whole),
        "OLM v1 does not support a folder in `manifests/`",
        format!("remove {}", quoted_list(&folders)),
    );
    out.report(draft.cause(&Cause::new("v1-folder")).parts(folders));
}
