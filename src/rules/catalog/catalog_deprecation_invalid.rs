use super::{refusal, repeats};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "catalog-deprecation-invalid",
    severity: Error,
    summary: "A catalog's deprecation is repeated, has no message or names nothing",
    doc: "\
A package has at most one `olm.deprecations`. Each entry refers once to the package, which it does not name, or to one
of its channels or bundles.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    super::each(package, out, |catalog, found| {
        let objects = catalog.with_schema("olm.deprecations");
        for (second, first) in repeats(objects.clone().map(|object| object.get("package"))) {
            found.push(
                refusal(
                    Cause::new("deprecations-repeated"),
                    second,
                    "the package has a second `olm.deprecations`",
                    "merge the two",
                )
                .related(first, "the first"),
            );
        }
        for entries in objects.map(|object| object.get("entries").items()) {
            let references = entries.clone().map(|entry| entry.get("reference"));
            for second in references.clone().duplicates_by(|reference| {
                ["schema", "name"].map(|field| reference.get(field).text())
            }) {
                found.push(refusal(
                    Cause::new("deprecation-repeated"),
                    second,
                    "the same thing is deprecated twice",
                    "remove one",
                ));
            }
            for (entry, reference) in entries.zip(references) {
                let [schema, name] = ["schema", "name"].map(|field| reference.get(field));
                let is_channel = || {
                    catalog
                        .with_schema("olm.channel")
                        .any(|channel| channel.get("name").text() == name.text())
                };
                let is_bundle = || {
                    catalog
                        .listings
                        .iter()
                        .any(|listing| listing.name() == name.text())
                };
                let lost = || {
                    refusal(
                        Cause::of("deprecation-of-nothing", &[name.text()]),
                        name,
                        format!("the deprecated `{}` does not exist", name.text()),
                        "correct the name, or remove the entry",
                    )
                };
                found.extend(match schema.text() {
                    "olm.package" => name.non_empty().map(|_| {
                        refusal(
                            Cause::new("deprecation-names-package"),
                            name,
                            "a reference to the package has a name",
                            "remove the name",
                        )
                    }),
                    "olm.channel" => (catalog.is_complete() && !is_channel()).then(lost),
                    "olm.bundle" => (catalog.has_all_names() && !is_bundle()).then(lost),
                    other => Some(refusal(
                        Cause::of("deprecation-schema-unknown", &[other]),
                        schema,
                        format!("`{other}` cannot be deprecated"),
                        "set the schema to olm.package, olm.channel or olm.bundle",
                    )),
                });
                if entry.get("message").text().is_empty() {
                    found.push(refusal(
                        Cause::new("deprecation-without-message"),
                        entry,
                        "a deprecation has no message",
                        "say what to use instead",
                    ));
                }
            }
        }
    });
}
