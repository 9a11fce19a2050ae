use crate::olm::shape::{Field, Shape};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "ci-config-invalid",
    severity: Error,
    summary: "`ci.yaml` breaks its schema, or feeds one catalog from two templates",
    doc: "\
An absent `updateGraph` is a note: it means `replaces-mode`.",
    requires: &[],
    check: Check::Package(check),
};

const MAPPING: Shape = Shape::Map(&[
    Field::required("template_name", Shape::Text),
    Field::required("type", Shape::OneOf(&["olm.template.basic", "olm.semver"])),
    Field::required("catalog_names", Shape::Set(&Shape::Text)),
]);

const FBC: Shape = Shape::ClosedMap(&[
    Field::optional("enabled", Shape::Bool),
    Field::optional(
        "version_promotion_strategy",
        Shape::OneOf(&["review-needed", "always", "never"]),
    ),
    Field::optional("catalog_mapping", Shape::List(&MAPPING)),
]);

const CI: Shape = Shape::Map(&[
    Field::optional(
        "updateGraph",
        Shape::OneOf(&["replaces-mode", "semver-mode"]),
    ),
    Field::optional("reviewers", Shape::List(&Shape::Text)),
    Field::optional("merge", Shape::Bool),
    Field::optional("cert_project_id", Shape::Text),
    Field::optional("fbc", FBC),
]);

fn check(package: &Package, out: &mut Verdict) {
    let Some((folder, ci)) = package
        .folder
        .and_then(|folder| Some((folder, folder.ci()?)))
    else {
        return;
    };
    let mut drafts = super::violations(ci.file, &CI);
    let catalogs = ci.at("fbc.catalog_mapping").items().flat_map(|mapping| {
        mapping
            .get("catalog_names")
            .items()
            .unique_by(|name| name.text())
    });
    drafts.extend(catalogs.duplicates_by(|name| name.text()).map(|name| {
        Draft::new(
            name,
            format!("two templates feed the catalog {}", name.text()),
            "name it under one template only",
        )
        .about(name.text())
    }));
    if drafts.is_empty() && !folder.uses_fbc() && !ci.get("updateGraph").exists() {
        drafts.push(
            Draft::new(
                ci,
                "`updateGraph` is not set, so it is replaces-mode",
                "set it",
            )
            .severity(Note),
        );
    }
    out.extend(
        drafts
            .into_iter()
            .map(|draft| draft.in_source(&folder.source)),
    );
}
