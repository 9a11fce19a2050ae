use crate::rules::catalog;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-registry-not-allowed",
    severity: Error,
    summary: "A catalog's bundle image is not from a registry that the repository allows",
    doc: "\
The prefixes are `allowed_bundle_registries` in the repository's `config.yaml`.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    let Some(allowed) = package
        .folder
        .and_then(|folder| folder.config()?.get("allowed_bundle_registries").existing())
    else {
        return;
    };
    catalog::each(package, out, |catalog, found| {
        let is_allowed = |image: &str| {
            image.is_empty()
                || allowed
                    .items()
                    .any(|prefix| image.starts_with(prefix.text()))
        };
        for listing in catalog
            .listings
            .iter()
            .filter(|listing| !is_allowed(listing.image.text()))
        {
            let draft = Draft::new(
                listing.image,
                format!("`{}` is not from an allowed registry", listing.image.text()),
                "use the image that the pipeline built",
            );
            found.push(
                draft
                    .related(allowed, "the allowed prefixes")
                    .in_listing(listing),
            );
        }
    });
}
