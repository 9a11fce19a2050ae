use crate::olm::catalog::{Catalog, Listing};
use crate::platform::Release;
use crate::rules::catalog::check_each;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-object-in-catalog",
    class: Class::Policy,
    severity: Error,
    summary: "A catalog for OpenShift 4.17 or later embeds whole objects",
    doc: "\
In the catalogs for OpenShift 4.17 and later, the pipelines refuse the property
`olm.bundle.object`. A bundle there must have `olm.csv.metadata` in its place.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/common/operator_catalogs.py check_olm_bundle_object_in_fbc",
    ],
    requires: &[],
    check: Check::Package(check),
};

/// As in `check_olm_bundle_object_in_fbc` of operator-pipelines.
const FIRST_WITHOUT_OBJECTS: Release = Release(4, 17);

fn check(package: &Package, out: &mut Verdict) {
    check_each(package, out, check_catalog);
}

fn check_catalog(catalog: &Catalog, out: &mut Verdict) {
    if catalog.template.is_some() {
        return;
    }
    // A repository names each catalog's folder for its release, such as `v4.17`.
    let release = Release::parse_minor(&catalog.input.label);
    if release.is_some_and(|release| release < FIRST_WITHOUT_OBJECTS) {
        return;
    }
    let listings = &catalog.listings;
    let Some(object) = listings.iter().find_map(Listing::first_embedded_object) else {
        return;
    };
    let Some(release) = release else {
        out.skip("the catalog's folder is not named for an OpenShift release");
        return;
    };
    let embedding = listings
        .iter()
        .filter(|listing| listing.first_embedded_object().is_some());
    let message = format!("the catalog for OpenShift {release} embeds bundle objects");
    let help = "render it with `--migrate-level bundle-object-to-csv-metadata`";
    out.report(Draft::new(object, message, help).parts(embedding.map(Listing::name)));
}
