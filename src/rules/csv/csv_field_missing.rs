use semver::Version;

use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-field-missing",
    severity: Error,
    summary: "The CSV lacks a field that OLM requires",
    doc: "\
Required are `apiVersion`, `metadata.name`, `spec.displayName`, `spec.install.strategy` and a semver `spec.version`.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for path in [
        "apiVersion",
        "metadata.name",
        "spec.displayName",
        "spec.install.strategy",
        "spec.version",
    ] {
        let node = bundle.csv.root.at(path);
        let message = match node.text() {
            "" => format!("the CSV has no `{path}`"),
            // OLM reads the version tolerantly: a leading `v` and missing zeros are fine.
            text if path == "spec.version"
                && bundle.version.is_none()
                && Version::parse(&format!("{}.0", text.trim_start_matches('v'))).is_err() =>
            {
                format!("`{text}` is not a semver version")
            }
            _ => continue,
        };
        out.report(
            Draft::new(node, message, format!("set `{path}`"))
                .about(path)
                .effect("the bundle is refused"),
        );
    }
}
