use crate::kube::names;
use crate::olm::Form;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "v1-feature-unsupported",
    severity: Error,
    summary: "The bundle uses something that OLM v1 refuses",
    doc: "\
OLM v1 resolves no dependencies, so required CRDs and API services, `dependencies.yaml` and required properties all
block the install. So do owned API services, a repeated or malformed deployment name, a folder in `manifests/`, and
metadata under another file name.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let mut refuse = |cause: Cause, at: Node, what: &str, help: &str| {
        out.report(Draft::new(at, format!("OLM v1 does not support {what}"), help).cause(&cause))
    };
    let is_required = |entry: &Node| {
        entry.get("type").text().ends_with(".required")
            || entry.get("type").text() == "olm.constraint"
    };
    let required = [
        "customresourcedefinitions.required",
        "apiservicedefinitions.required",
    ]
    .into_iter()
    .flat_map(|path| bundle.csv.spec(path).items());
    let listed = bundle.metadata_list("dependencies").items().chain(
        bundle
            .metadata_list("properties")
            .items()
            .filter(is_required),
    );
    let annotated = Some(bundle.csv.annotation("olm.properties")).filter(|node| {
        node.text().contains(".required\"") || node.text().contains("\"olm.constraint\"")
    });
    if let Some(first) = required.chain(listed).chain(annotated).next() {
        refuse(
            Cause::new("v1-dependencies"),
            first,
            "dependencies",
            "remove them, and check for what is needed at run time",
        );
    }
    if let Some(first) = bundle
        .csv
        .spec("apiservicedefinitions.owned")
        .items()
        .next()
    {
        refuse(
            Cause::new("v1-api-services"),
            first,
            "owned API services",
            "let the operator register them",
        );
    }
    let deployments = cx.operator.workloads.iter().map(|workload| workload.name);
    for name in deployments
        .clone()
        .duplicates_by(|name| name.text())
        .chain(deployments.filter(|name| !names::is_dns_subdomain(name.text())))
    {
        refuse(
            Cause::new("v1-deployment-name"),
            name,
            "a repeated or malformed deployment name",
            "rename it",
        );
    }
    if bundle.files.form == Form::Bundle
        && bundle.annotations.exists()
        && bundle.annotations.file.name() != "annotations.yaml"
    {
        refuse(
            Cause::new("v1-annotations-file"),
            bundle.annotations,
            "annotations under another name",
            "name the file `metadata/annotations.yaml`",
        );
    }
    if bundle
        .files
        .strays
        .iter()
        .any(|name| !name.starts_with('.'))
    {
        refuse(
            Cause::new("v1-folder"),
            Node::absent(&cx.operator.input.whole),
            "a folder in `manifests/`",
            "remove it",
        );
    }
}
