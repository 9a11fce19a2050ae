use semver::Version;

use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-field-missing",
    severity: Error,
    summary: "The CSV lacks a field that OLM requires",
    doc: "\
A CSV must have `apiVersion`, `metadata.name`, `spec.displayName`, `spec.install.strategy` and
`spec.version`. The version must be semver, though it may start with `v` or leave out the patch.",
    requires: &[],
    check: Check::Bundle(check),
};

const VERSION_PATH: &str = "spec.version";

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let csv = &bundle.csv;
    require("apiVersion", csv.api_version(), out);
    require("metadata.name", csv.name(), out);
    require("spec.displayName", csv.display_name(), out);
    require("spec.install.strategy", csv.install_strategy(), out);
    require(VERSION_PATH, csv.version(), out);

    if let Some(text) = csv.version().non_empty()
        && bundle.version.is_none()
        && !lacks_only_patch(text)
    {
        let draft = Draft::new(
            csv.version(),
            format!("`{text}` is not a semver version"),
            format!("write `{VERSION_PATH}` as MAJOR.MINOR.PATCH"),
        );
        out.report(draft.about(VERSION_PATH).effect("the bundle is refused"));
    }
}

/// `path` is how the finding names the field.
fn require(path: &str, field: Node, out: &mut Verdict) {
    if field.text().is_empty() {
        let draft = Draft::new(
            field,
            format!("the CSV has no `{path}`"),
            format!("set `{path}`"),
        );
        out.report(draft.about(path).effect("the bundle is refused"));
    }
}

/// OLM reads the version tolerantly, and takes `1.2` for 1.2.0.
fn lacks_only_patch(version: &str) -> bool {
    let with_patch = format!("{}.0", version.trim_start_matches('v'));
    Version::parse(&with_patch).is_ok()
}
