use crate::kube::names;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-name-invalid",
    severity: Error,
    summary: "The CSV's name, or the name that it replaces, would be refused",
    doc: "\
OLM puts the name into labels, so it must be both a DNS subdomain and a label value: lower case, and at most 63
characters. With `spec.release` set, it must be `PACKAGE-vVERSION-RELEASE`.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for path in ["metadata.name", "spec.replaces"] {
        let node = bundle.csv.root.at(path);
        if let Some(name) = node
            .non_empty()
            .filter(|name| !names::is_dns_subdomain(name) || !names::is_label_value(name))
        {
            let help = "use at most 63 lower-case letters, digits, `-` and `.`";
            out.report(
                Draft::new(
                    node,
                    format!("`{name}` is not a valid name for a CSV"),
                    help,
                )
                .about(path),
            );
        }
    }
    let expected = bundle
        .csv
        .release()
        .non_empty()
        .map(|release| format!("{}-v{}-{release}", bundle.package, bundle.release()));
    if let Some(expected) = expected.filter(|expected| expected != bundle.name) {
        let draft = Draft::new(
            bundle.name_node,
            "the name does not follow from the version and the release",
            "rename it",
        );
        out.report(
            draft
                .related(bundle.csv.release(), "a release is set")
                .yaml(format!("name: {}", scalar(&expected))),
        );
    }
}
