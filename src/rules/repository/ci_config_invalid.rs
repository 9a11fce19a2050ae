use super::{schema_violation, syntax_error};
use crate::olm::repository::CiConfig;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "ci-config-invalid",
    class: Class::Policy,
    severity: Error,
    summary: "`ci.yaml` breaks its schema, or feeds one catalog from two templates",
    doc: "\
A package's `ci.yaml` must follow the pipelines' schema for that file. Under
`fbc.catalog_mapping`, each catalog may be named by only one template.

It is a note when a package that has no file-based catalogs leaves out `updateGraph`. The
pipelines then use `replaces-mode`.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/common/operator.py check_schema_operator_ci_config check_catalog_usage_ci_config",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    let Some(folder) = package.folder else {
        return;
    };
    let Some(ci) = folder.ci_config() else {
        return;
    };
    let mut drafts = match syntax_error(ci.root.file) {
        Some(draft) => vec![draft],
        None => ci
            .shape_faults()
            .into_iter()
            .map(schema_violation)
            .collect(),
    };
    drafts.extend(catalogs_of_two_templates(ci));
    // In a file that has faults, `updateGraph` may only seem to be absent.
    if drafts.is_empty() && !folder.uses_fbc() && !ci.update_graph().exists() {
        drafts.push(update_graph_unset(ci));
    }
    for draft in drafts {
        out.report(draft.in_source(&folder.source));
    }
}

fn catalogs_of_two_templates(ci: CiConfig) -> Vec<Draft> {
    // A repeat under one template breaks the schema, and is reported as that.
    let names = ci
        .mappings()
        .flat_map(|mapping| mapping.catalog_names.items().unique_by(|name| name.text()));
    let mut drafts = Vec::new();
    for name in names.duplicates_by(|name| name.text()) {
        let message = format!("two templates feed the catalog `{}`", name.text());
        let help = "name the catalog under one template only";
        drafts.push(Draft::new(name, message, help).about(name.text()));
    }
    drafts
}

fn update_graph_unset(ci: CiConfig) -> Draft {
    let message = "`updateGraph` is not set, so the pipelines use `replaces-mode`";
    let help = "set `updateGraph` to `replaces-mode` or `semver-mode`";
    Draft::new(ci.root, message, help).severity(Note)
}
