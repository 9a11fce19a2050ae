//! The API server's validation of a CRD, outside its schema.

use itertools::Itertools;

use super::{Cause, Crd, Fault, Object, names};
use crate::yaml::Node;

const COLUMN_TYPES: &[&str] = &["boolean", "date", "integer", "number", "string"];

fn is_identifier(text: &str) -> bool {
    names::is_dns_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase())
}

pub fn of<'a>(crd: &Crd<'a>, manifest: Object<'a>) -> Vec<Fault<'a>> {
    let (spec, versions, is_v1) = (
        manifest.node.get("spec"),
        crd.versions(),
        manifest.version() == "v1",
    );
    let mut faults = Vec::new();
    let mut require = |cause: Cause, holds: bool, at: Node<'a>, problem: &str| {
        if !holds {
            faults.push(Fault::new(
                cause,
                at,
                problem,
                "correct it, or generate it again",
            ));
        }
    };
    require(
        Cause::new("crd-api-version"),
        is_v1 || manifest.version() == "v1beta1",
        manifest.node.get("apiVersion"),
        "its API version is neither v1 nor v1beta1",
    );
    let is_named = manifest.name.split_once('.') == Some((crd.plural, crd.group));
    require(
        Cause::new("crd-name"),
        is_named,
        manifest.node.at("metadata.name"),
        "its name is not PLURAL.GROUP",
    );
    require(
        Cause::new("crd-group"),
        crd.group.contains('.') && names::is_dns_subdomain(crd.group),
        spec.get("group"),
        "its group is not a domain with a dot",
    );
    let scope = spec.get("scope");
    require(
        Cause::new("crd-scope"),
        ["Namespaced", "Cluster"].contains(&scope.text()) || !is_v1 && scope.text().is_empty(),
        scope,
        "its scope is neither Namespaced nor Cluster",
    );

    let spelt = spec.get("names");
    require(
        Cause::new("crd-plural"),
        is_identifier(crd.plural),
        spelt.get("plural"),
        "its plural is not a lower-case DNS label",
    );
    require(
        Cause::new("crd-kind"),
        is_identifier(&crd.kind.to_ascii_lowercase()),
        spelt.get("kind"),
        "its kind is absent or malformed",
    );
    require(
        Cause::new("crd-list-kind"),
        spelt.get("listKind").non_empty() != Some(crd.kind),
        spelt.get("listKind"),
        "its listKind is its kind",
    );
    let singular = spelt.get("singular");
    for name in spelt
        .get("shortNames")
        .items()
        .chain(spelt.get("categories").items())
        .chain(singular.non_empty().map(|_| singular))
    {
        require(
            Cause::new("crd-other-name"),
            is_identifier(name.text()),
            name,
            "one of its names is not a lower-case DNS label",
        );
    }

    let list = spec.get("versions");
    require(
        Cause::new("crd-storage-versions"),
        versions.iter().filter(|version| version.is_storage).count() == 1,
        list,
        "it must have exactly one storage version",
    );
    require(
        Cause::new("crd-version-repeated"),
        versions
            .iter()
            .map(|version| version.name.text())
            .all_unique(),
        list,
        "a version is listed twice",
    );
    let first = versions.first().map(|version| version.name.text());
    require(
        Cause::new("crd-version-not-first"),
        is_v1
            || spec
                .get("version")
                .non_empty()
                .is_none_or(|name| Some(name) == first),
        spec.get("version"),
        "`version` is not the first of `versions`",
    );
    for version in &versions {
        require(
            Cause::new("crd-version-name"),
            is_identifier(version.name.text()),
            version.name,
            "a version's name is not a lower-case DNS label",
        );
        require(
            Cause::new("crd-version-without-schema"),
            !is_v1 || version.schema.exists(),
            version.name,
            "a version has no schema",
        );
    }
    for holder in list.items().chain((!is_v1).then_some(spec)) {
        for column in holder.get("additionalPrinterColumns").items() {
            let is_whole = column.get("name").non_empty().is_some()
                && column.get("jsonPath").text().starts_with('.');
            require(
                Cause::new("crd-printer-column"),
                is_whole && COLUMN_TYPES.contains(&column.get("type").text()),
                column,
                "a printer column needs a name, a known type and a path that starts with a dot",
            );
        }
        if let Some(scale) = holder.at("subresources.scale").existing() {
            let is_rooted = scale.get("specReplicasPath").text().starts_with(".spec.")
                && scale
                    .get("statusReplicasPath")
                    .text()
                    .starts_with(".status.");
            require(
                Cause::new("crd-scale-paths"),
                is_rooted,
                scale,
                "the scale paths are not under .spec and .status",
            );
        }
    }

    let conversion = spec.get("conversion");
    let strategy = conversion.get("strategy");
    require(
        Cause::new("crd-conversion-strategy"),
        ["", "None", "Webhook"].contains(&strategy.text()),
        strategy,
        "its conversion strategy is neither None nor Webhook",
    );
    let reviews = conversion.at("webhook.conversionReviewVersions").texts();
    let is_reviewed = reviews.contains(&"v1") || reviews.contains(&"v1beta1");
    require(
        Cause::new("crd-conversion-reviews"),
        !is_v1 || strategy.text() != "Webhook" || is_reviewed,
        strategy,
        "its conversion webhook lists no known conversionReviewVersions",
    );
    faults
}
