use semver::Version;

use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-field-missing",
    class: Class::Fault,
    severity: Error,
    summary: "The CSV lacks a field that OLM requires",
    doc: "\
A CSV must have `apiVersion`, `metadata.name`, `spec.install.strategy` and `spec.version`. The
version must be semver, though it may start with `v` or leave out the patch. The validators also
require `spec.displayName`, which is policy.

The CSV's own schema requires many more fields, but OLM writes an empty text for any that is absent.
So the API server refuses only an absent list: the `rules` of a permissions entry, the
`nodeSelectorTerms` of a required node affinity, and the `monitors` of a Ceph volume. The other
required lists belong to `no-deployment`, `deployment-invalid`, `rule-invalid` and `webhook-invalid`.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/registry/resolver/steps.go NewStepResourceFromBundle",
        "operator-framework/api crds/operators.coreos.com_clusterserviceversions.yaml",
        "operator-framework/api pkg/validation/internal/typecheck.go checkEmptyFields",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

const VERSION_PATH: &str = "spec.version";

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    check_required_lists(cx, bundle, out);
    let csv = &bundle.csv;
    out.extend(absent("apiVersion", csv.api_version()));
    out.extend(absent("metadata.name", csv.name()));
    if let Some(draft) = absent("spec.displayName", csv.display_name()) {
        out.report(
            draft
                .class(Class::Policy)
                .effect("the bundle validators refuse it"),
        );
    }
    out.extend(absent("spec.install.strategy", csv.install_strategy()));
    out.extend(absent(VERSION_PATH, csv.version()));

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
fn absent(path: &str, field: Node) -> Option<Draft> {
    if !field.text().is_empty() {
        return None;
    }
    let message = format!("the CSV has no `{path}`");
    let draft = Draft::new(field, message, format!("set `{path}`"));
    Some(draft.about(path).effect("the bundle is refused"))
}

fn check_required_lists(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for list in bundle.csv.required_lists() {
        if list.node.exists() || cx.is_mistyped(list.node) {
            continue;
        }
        let name = list.name;
        let draft = Draft::new(
            list.node,
            format!("{} has no `{name}`", list.owner),
            format!("add `{name}`, or remove the entry"),
        )
        .cause(&Cause::of("required-list", &[name]))
        .effect(format!(
            "the API server refuses the CSV: {name}: Required value"
        ));
        out.report(draft);
    }
}

/// OLM reads the version tolerantly, and takes `1.2` for 1.2.0.
fn lacks_only_patch(version: &str) -> bool {
    let with_patch = format!("{}.0", version.trim_start_matches('v'));
    Version::parse(&with_patch).is_ok()
}
