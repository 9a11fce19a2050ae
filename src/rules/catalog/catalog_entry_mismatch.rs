use super::check_each;
use crate::olm::BundleAnnotation;
use crate::olm::catalog::{Catalog, Listing};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "catalog-entry-mismatch",
    class: Class::Fault,
    severity: Error,
    summary: "A catalog's entry disagrees with the bundle that it points to",
    doc: "\
OLM chooses what to install by a catalog's `olm.bundle` entry, and then installs the bundle that
the entry points to. It is an error when the two differ in name: the Subscription then waits
for a CSV that never comes. Another version or package is a warning.

It is a warning when the entry has an `olm.gvk` property for an API that the bundle does not
provide. An operator that depends on that API installs, and then fails.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/catalog/operator.go ensureSubscriptionCSVState",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    check_each(package, out, |catalog, out| {
        check_catalog(package, catalog, out);
    });
}

fn check_catalog(package: &Package, catalog: &Catalog, out: &mut Verdict) {
    for listing in &catalog.listings {
        match listing.bundle {
            Some(bundle) if !bundle.is_listing() => check_listing(package, listing, bundle, out),
            // The bundle itself was not read, and the report says why.
            _ => out.judged_in_part(),
        }
    }
}

fn check_listing(package: &Package, listing: &Listing, bundle: &Bundle, out: &mut Verdict) {
    let differences = differences(listing, bundle);
    if let Some(first) = differences.first() {
        let fields = differences.iter().map(|difference| difference.field);
        out.report(first.draft().parts(fields).in_listing(listing));
        // The entry points to the wrong bundle, so their APIs are not worth comparing.
        return;
    }
    if let Some(operator) = package.operator_of(bundle) {
        check_apis(listing, bundle, operator, out);
    }
}

/// A value that both the entry and its bundle state.
struct SharedField<'a> {
    field: &'static str,
    in_entry: Node<'a>,
    in_bundle: Node<'a>,
}

impl SharedField<'_> {
    fn differs(&self) -> bool {
        self.in_entry.exists()
            && self.in_bundle.exists()
            && self.in_entry.text() != self.in_bundle.text()
    }

    fn draft(&self) -> Draft {
        let message = format!(
            "the entry's {} is `{}`, but its bundle's is `{}`",
            self.field,
            self.in_entry.text(),
            self.in_bundle.text()
        );
        let help = "point the entry at the right image, and render it again";
        Draft::new(self.in_entry, message, help)
            .related(self.in_bundle, "in the bundle")
            .severity(if self.field == "name" { Error } else { Warning })
            .effect("OLM installs a bundle other than the one that it chose")
    }
}

fn differences<'a>(listing: &Listing<'a>, bundle: &Bundle<'a>) -> Vec<SharedField<'a>> {
    let mut fields = vec![SharedField {
        field: "name",
        in_entry: listing.name_node(),
        in_bundle: bundle.name_node,
    }];
    // `v1.0.0` in a CSV and `1.0.0` in the entry are the same version.
    if listing.version() != bundle.version
        && let Some(property) = listing.package_properties().next()
    {
        fields.push(SharedField {
            field: "version",
            in_entry: property.version,
            in_bundle: bundle.version_node,
        });
    }
    fields.push(SharedField {
        field: "package",
        in_entry: listing.package(),
        in_bundle: bundle.annotation(BundleAnnotation::Package),
    });
    fields.retain(SharedField::differs);
    fields
}

fn check_apis(listing: &Listing, bundle: &Bundle, operator: &Operator, out: &mut Verdict) {
    let owned_apis = bundle.owned_apis();
    for node in listing.provided_kinds() {
        let kind = node.text();
        let is_in_csv = owned_apis.iter().any(|owned| owned.api.kind == kind);
        if is_in_csv || operator.crds.iter().any(|crd| crd.kind == kind) {
            continue;
        }
        if !operator.is_complete() {
            out.skip("an API's CRD may be among the bundle's files that were not read");
            return;
        }
        let message = format!("the entry offers the API `{kind}`, but its bundle does not");
        out.report(
            Draft::new(node, message, "render the entry again")
                .severity(Warning)
                .about(kind)
                .in_listing(listing),
        );
    }
}
