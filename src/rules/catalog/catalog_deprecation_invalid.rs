use super::{Repeat, check_each, refusal};
use crate::olm::catalog::{Catalog, Deprecation, DeprecationsObject, Schema};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "catalog-deprecation-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A catalog's deprecation is repeated, has no message or refers to nothing",
    doc: "\
A package has at most one `olm.deprecations`. Each entry of it needs a message, and a reference
to the package or to one of the package's channels or bundles. A reference to the package must
have no `name`. No two entries may have the same reference.",
    sources: &[
        "operator-framework/operator-registry alpha/declcfg/declcfg_to_model.go ConvertToModel",
        "operator-framework/operator-registry alpha/model/model.go Deprecation.Validate",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    check_each(package, out, check_catalog);
}

fn check_catalog(catalog: &Catalog, out: &mut Verdict) {
    for repeat in Repeat::all_in(catalog.deprecations().map(DeprecationsObject::package)) {
        out.report(repeat.refusal(
            Cause::new("deprecations-repeated"),
            "the package has a second `olm.deprecations`",
            "merge the two objects",
        ));
    }
    for deprecations in catalog.deprecations() {
        check_repeated_references(deprecations, out);
        for deprecation in deprecations.entries() {
            check_reference(catalog, deprecation, out);
            check_message(deprecation, out);
        }
    }
}

fn check_repeated_references(deprecations: DeprecationsObject, out: &mut Verdict) {
    let entries = deprecations.entries();
    for repeated in entries.duplicates_by(|entry| (entry.schema.text(), entry.name.text())) {
        out.report(refusal(
            Cause::new("deprecation-repeated"),
            repeated.reference,
            "two deprecations have the same reference",
            "remove one of the two entries",
        ));
    }
}

fn check_reference(catalog: &Catalog, deprecation: Deprecation, out: &mut Verdict) {
    let name = deprecation.name.text();
    let schema = deprecation.schema.text();
    match Schema::named(schema) {
        Some(Schema::Package) => {
            if !name.is_empty() {
                out.report(refusal(
                    Cause::new("deprecation-names-package"),
                    deprecation.name,
                    "a deprecation of the whole package cannot have a `name`",
                    "remove the name",
                ));
            }
        }
        Some(Schema::Channel) => {
            if surely_lacks_channel(catalog, name) {
                out.report(nonexistent("channel", deprecation.name));
            }
        }
        Some(Schema::Bundle) => {
            if surely_lacks_bundle(catalog, name) {
                out.report(nonexistent("bundle", deprecation.name));
            }
        }
        Some(Schema::Deprecations) | None => out.report(refusal(
            Cause::of("deprecation-schema-unknown", &[schema]),
            deprecation.schema,
            format!("a deprecation cannot refer to the schema `{schema}`"),
            "set the schema to `olm.package`, `olm.channel` or `olm.bundle`",
        )),
    }
}

fn surely_lacks_channel(catalog: &Catalog, name: &str) -> bool {
    let mut channels = catalog.channels();
    catalog.is_complete() && !channels.any(|channel| channel.name().text() == name)
}

fn surely_lacks_bundle(catalog: &Catalog, name: &str) -> bool {
    let mut listings = catalog.listings.iter();
    catalog.has_all_names() && !listings.any(|listing| listing.name() == name)
}

fn nonexistent(noun: &str, name: Node) -> Draft {
    refusal(
        Cause::of("deprecation-of-nothing", &[name.text()]),
        name,
        format!("the deprecated {noun} `{}` does not exist", name.text()),
        "correct the name, or remove the entry",
    )
}

fn check_message(deprecation: Deprecation, out: &mut Verdict) {
    if deprecation.message.text().is_empty() {
        out.report(refusal(
            Cause::new("deprecation-without-message"),
            deprecation.node,
            "a deprecation has no message",
            "add a `message` that says what to use instead",
        ));
    }
}
