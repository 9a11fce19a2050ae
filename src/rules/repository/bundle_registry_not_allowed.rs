use crate::olm::PackageFolder;
use crate::olm::catalog::Catalog;
use crate::rules::catalog::check_each;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-registry-not-allowed",
    class: Class::Policy,
    severity: Error,
    summary: "A catalog's bundle image is not from a registry that the repository allows",
    doc: "\
The image of each bundle in a catalog must start with one of the prefixes that the repository's
`config.yaml` lists under `allowed_bundle_registries`.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/common/operator_catalogs.py check_bundle_images_in_fbc",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    if package.catalogs.is_empty() {
        return;
    }
    let Some(config) = package.folder.and_then(PackageFolder::repository_config) else {
        return;
    };
    let prefixes = config.allowed_bundle_registries();
    // The pipelines take an empty list for no limit.
    if prefixes.items().next().is_some() {
        check_each(package, out, |catalog, out| {
            check_catalog(catalog, prefixes, out);
        });
    } else if !config.is_readable() {
        out.skip("the repository's config.yaml could not be read");
    }
}

fn check_catalog(catalog: &Catalog, prefixes: Node, out: &mut Verdict) {
    for listing in &catalog.listings {
        let Some(image) = listing.image.non_empty() else {
            continue;
        };
        if prefixes
            .items()
            .any(|prefix| image.starts_with(prefix.text()))
        {
            continue;
        }
        let message = format!("`{image}` is not from an allowed registry");
        let help = "use the image that the pipeline built";
        out.report(
            Draft::new(listing.image, message, help)
                .related(prefixes, "the allowed prefixes")
                .in_listing(listing),
        );
    }
}
