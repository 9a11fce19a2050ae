use crate::kube::names;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-name-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "The CSV's name, or the name that it replaces, would be refused",
    doc: "\
OLM puts a CSV's name into labels, so the name must be both a DNS subdomain and a label value:
lower case, and at most 63 characters. The validators ask the same of `spec.replaces`, which is
policy.

A CSV that sets `spec.release` must be named `PACKAGE-vVERSION-RELEASE`.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/lib/ownerutil/util.go OwnerLabel",
        "operator-framework/operator-registry alpha/model/model.go Bundle.Validate",
        "operator-framework/api pkg/validation/internal/csv.go parseCSVNameFormat",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    check_syntax("metadata.name", bundle.csv.name(), Class::Fault, out);
    check_syntax("spec.replaces", bundle.csv.replaces(), Class::Policy, out);
    check_release_in_name(bundle, out);
}

/// `path` tells the findings about the two fields apart.
fn check_syntax(path: &str, field: Node, class: Class, out: &mut Verdict) {
    let Some(name) = field.non_empty() else {
        return;
    };
    if names::is_dns_subdomain(name) && names::is_label_value(name) {
        return;
    }
    let draft = Draft::new(
        field,
        format!("`{name}` is not a valid name for a CSV"),
        "use at most 63 lower-case letters, digits, `-` and `.`",
    );
    out.report(draft.about(path).class(class));
}

fn check_release_in_name(bundle: &Bundle, out: &mut Verdict) {
    let Some(release) = bundle.csv.release().non_empty() else {
        return;
    };
    let version = bundle.release();
    let expected = format!("{}-v{version}-{release}", bundle.package);
    if bundle.name == expected {
        return;
    }
    let draft = Draft::new(
        bundle.name_node,
        "the CSV's name does not follow from its version and its release",
        "rename the CSV",
    )
    .related(bundle.csv.release(), "a release is set")
    .yaml(format!("name: {}", scalar(&expected)));
    out.report(draft);
}
