//! The API server's validation of a CRD, outside its schema.

use itertools::Itertools;

use super::{Cause, Crd, CrdVersion, Fault, Object, names};
use crate::yaml::Node;

const COLUMN_TYPES: &[&str] = &["boolean", "date", "integer", "number", "string"];

/// How to mend a name that [`names::is_rfc_1035_label`] refuses.
const LABEL_HELP: &str = "use at most 63 lower-case letters, digits and `-`, with a letter first";

/// Each fault's `problem` is a sentence in which "it" is the CRD.
pub fn of<'a>(crd: &Crd<'a>, manifest: Object<'a>) -> Vec<Fault<'a>> {
    let mut faults = Vec::new();
    check_header(crd, manifest, &mut faults);
    check_group_and_scope(crd, &mut faults);
    check_plural_and_kinds(crd, &mut faults);
    check_other_names(crd, &mut faults);

    let versions = crd.versions();
    check_version_list(crd, &versions, &mut faults);
    for version in &versions {
        check_version(crd, version, &mut faults);
    }
    for entry in crd.version_list().items() {
        check_columns_and_scale(entry, &mut faults);
    }
    // Before v1, these could also be given once for all versions.
    if !crd.is_v1() {
        check_columns_and_scale(crd.spec(), &mut faults);
    }

    check_conversion(crd, &mut faults);
    faults
}

fn check_header<'a>(crd: &Crd<'a>, manifest: Object<'a>, faults: &mut Vec<Fault<'a>>) {
    if !crd.is_v1() && !crd.is_v1beta1() {
        faults.push(Fault::new(
            Cause::new("crd-api-version"),
            manifest.api_version(),
            "its API version is neither v1 nor v1beta1",
            "write `apiextensions.k8s.io/v1`",
        ));
    }
    if manifest.name.split_once('.') != Some((crd.plural, crd.group)) {
        faults.push(Fault::new(
            Cause::new("crd-name"),
            manifest.name_node(),
            "its name is not PLURAL.GROUP",
            "make the name agree with `spec.names.plural` and `spec.group`",
        ));
    }
}

fn check_group_and_scope<'a>(crd: &Crd<'a>, faults: &mut Vec<Fault<'a>>) {
    if !crd.group.contains('.') || !names::is_dns_subdomain(crd.group) {
        faults.push(Fault::new(
            Cause::new("crd-group"),
            crd.group_node(),
            "its group is not a domain with a dot",
            "use a lower-case domain, such as `example.com`",
        ));
    }
    let has_valid_scope = match crd.scope().text() {
        "Namespaced" | "Cluster" => true,
        // v1beta1 defaults to Namespaced.
        "" => !crd.is_v1(),
        _ => false,
    };
    if !has_valid_scope {
        faults.push(Fault::new(
            Cause::new("crd-scope"),
            crd.scope(),
            "its scope is neither Namespaced nor Cluster",
            "set `spec.scope` to `Namespaced` or `Cluster`",
        ));
    }
}

fn check_plural_and_kinds<'a>(crd: &Crd<'a>, faults: &mut Vec<Fault<'a>>) {
    let crd_names = crd.spec().get("names");
    if !names::is_rfc_1035_label(crd.plural) {
        faults.push(Fault::new(
            Cause::new("crd-plural"),
            crd_names.get("plural"),
            "its plural is not a lower-case DNS label",
            LABEL_HELP,
        ));
    }
    if !names::is_rfc_1035_label(&crd.kind.to_ascii_lowercase()) {
        faults.push(Fault::new(
            Cause::new("crd-kind"),
            crd_names.get("kind"),
            "its kind is absent or malformed",
            "use at most 63 letters, digits and `-`, with a letter first",
        ));
    }
    let list_kind = crd_names.get("listKind");
    if list_kind.non_empty() == Some(crd.kind) {
        faults.push(Fault::new(
            Cause::new("crd-list-kind"),
            list_kind,
            "its `listKind` is the same as its `kind`",
            "add `List` to the end of `listKind`",
        ));
    }
}

/// The optional names: short names, categories and the singular.
fn check_other_names<'a>(crd: &Crd<'a>, faults: &mut Vec<Fault<'a>>) {
    let crd_names = crd.spec().get("names");
    for name in crd_names.get("shortNames").items() {
        check_other_name(name, faults);
    }
    for name in crd_names.get("categories").items() {
        check_other_name(name, faults);
    }
    let singular = crd_names.get("singular");
    if !singular.text().is_empty() {
        check_other_name(singular, faults);
    }
}

fn check_other_name<'a>(name: Node<'a>, faults: &mut Vec<Fault<'a>>) {
    if !names::is_rfc_1035_label(name.text()) {
        faults.push(Fault::new(
            Cause::new("crd-other-name"),
            name,
            "one of its names is not a lower-case DNS label",
            LABEL_HELP,
        ));
    }
}

fn check_version_list<'a>(crd: &Crd<'a>, versions: &[CrdVersion], faults: &mut Vec<Fault<'a>>) {
    let storage_versions = versions.iter().filter(|version| version.is_storage);
    if storage_versions.count() != 1 {
        faults.push(Fault::new(
            Cause::new("crd-storage-versions"),
            crd.version_list(),
            "it must have exactly one storage version",
            "set `storage: true` on one version, and on no other",
        ));
    }
    let mut version_names = versions.iter().map(|version| version.name.text());
    if !version_names.all_unique() {
        faults.push(Fault::new(
            Cause::new("crd-version-repeated"),
            crd.version_list(),
            "a version is listed twice",
            "list each version once",
        ));
    }
    let single = crd.spec().get("version");
    let first_listed = versions.first().map(|version| version.name.text());
    if !crd.is_v1() && !single.text().is_empty() && Some(single.text()) != first_listed {
        faults.push(Fault::new(
            Cause::new("crd-version-not-first"),
            single,
            "`version` is not the first of `versions`",
            "remove `version`, or list that version first",
        ));
    }
}

fn check_version<'a>(crd: &Crd, version: &CrdVersion<'a>, faults: &mut Vec<Fault<'a>>) {
    if !names::is_rfc_1035_label(version.name.text()) {
        faults.push(Fault::new(
            Cause::new("crd-version-name"),
            version.name,
            "a version's name is not a lower-case DNS label",
            LABEL_HELP,
        ));
    }
    if !version.schema.exists() && crd.is_v1() {
        faults.push(Fault::new(
            Cause::new("crd-version-without-schema"),
            version.name,
            "a version has no schema",
            "give the version a `schema.openAPIV3Schema`",
        ));
    }
}

/// `parent` is an entry of `versions`, or the `spec` of a v1beta1 CRD.
fn check_columns_and_scale<'a>(parent: Node<'a>, faults: &mut Vec<Fault<'a>>) {
    for column in parent.get("additionalPrinterColumns").items() {
        if !is_valid_column(column) {
            faults.push(Fault::new(
                Cause::new("crd-printer-column"),
                column,
                "a printer column needs a name, a known type and a path that starts with a dot",
                format!(
                    "correct the column; the types are {}",
                    COLUMN_TYPES.join(", ")
                ),
            ));
        }
    }
    let scale = parent.at("subresources.scale");
    if scale.exists() && !is_valid_scale(scale) {
        faults.push(Fault::new(
            Cause::new("crd-scale-paths"),
            scale,
            "the scale paths are not under .spec and .status",
            "start `specReplicasPath` with `.spec.`, and `statusReplicasPath` with `.status.`",
        ));
    }
}

fn is_valid_column(column: Node) -> bool {
    // v1beta1 spells the field `JSONPath`, which this finds too, since `get` ignores case.
    column.get("jsonPath").text().starts_with('.')
        && !column.get("name").text().is_empty()
        && COLUMN_TYPES.contains(&column.get("type").text())
}

fn is_valid_scale(scale: Node) -> bool {
    let spec_path = scale.get("specReplicasPath").text();
    let status_path = scale.get("statusReplicasPath").text();
    spec_path.starts_with(".spec.") && status_path.starts_with(".status.")
}

fn check_conversion<'a>(crd: &Crd<'a>, faults: &mut Vec<Fault<'a>>) {
    let conversion = crd.spec().get("conversion");
    let strategy = conversion.get("strategy");
    match strategy.text() {
        "" | "None" => {}
        // v1beta1 has a default for the review versions.
        "Webhook" if !crd.is_v1() || has_known_review_version(conversion) => {}
        "Webhook" => faults.push(Fault::new(
            Cause::new("crd-conversion-reviews"),
            strategy,
            "its conversion webhook lists no known conversionReviewVersions",
            "add `v1` to `webhook.conversionReviewVersions`",
        )),
        _ => faults.push(Fault::new(
            Cause::new("crd-conversion-strategy"),
            strategy,
            "its conversion strategy is neither None nor Webhook",
            "set `strategy` to `None` or `Webhook`",
        )),
    }
}

fn has_known_review_version(conversion: Node) -> bool {
    let mut listed = conversion.at("webhook.conversionReviewVersions").items();
    listed.any(|version| matches!(version.text(), "v1" | "v1beta1"))
}
