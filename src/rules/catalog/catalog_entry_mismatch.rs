use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "catalog-entry-mismatch",
    severity: Error,
    summary: "A catalog's entry disagrees with the bundle that it points to",
    doc: "\
OLM resolves by the entry, and installs the bundle. Another name, version or package is an error. An `olm.gvk` that
the bundle does not provide is a warning: an operator that depends on it installs, and then fails.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    let mut listings = package
        .catalogs
        .iter()
        .flat_map(|catalog| &catalog.listings);
    if listings.any(|listing| listing.bundle.is_none_or(Bundle::is_listing)) {
        out.judged_in_part();
    }
    super::each(package, out, |catalog, found| {
        let linked = catalog
            .listings
            .iter()
            .filter_map(|listing| Some((listing, listing.bundle?)));
        for (listing, bundle) in linked.filter(|(_, bundle)| !bundle.is_listing()) {
            let version = listing
                .properties("olm.package")
                .next()
                .unwrap_or(listing.image)
                .get("version");
            let is_same_version = listing.version() == bundle.version;
            let facts = [
                ("name", listing.node.get("name"), bundle.name_node, false),
                ("version", version, bundle.version_node, is_same_version),
                (
                    "package",
                    listing.node.get("package"),
                    bundle.bundle_annotation("package.v1"),
                    false,
                ),
            ];
            let differs = |(_, listed, own, is_same): &(_, Node, Node, bool)| {
                !is_same && listed.exists() && own.exists() && listed.text() != own.text()
            };
            if let Some((what, listed, own, _)) = facts.into_iter().find(differs) {
                let message = format!(
                    "the entry's {what} is `{}`, but its bundle's is `{}`",
                    listed.text(),
                    own.text()
                );
                let draft = Draft::new(
                    listed,
                    message,
                    "point the entry at the right image, and render it again",
                )
                .related(own, "in the bundle");
                found.push(
                    draft
                        .effect("OLM installs something else than it resolved")
                        .in_listing(listing),
                );
                continue;
            }
            let Some(operator) = package.operator_of(bundle) else {
                continue;
            };
            let provided = bundle.provided_apis();
            let is_provided = |kind: &str| {
                provided.iter().any(|(api, _)| api.kind == kind)
                    || operator.crds.iter().any(|crd| crd.kind == kind)
            };
            for kind in listing
                .properties("olm.gvk")
                .map(|api| api.get("kind"))
                .filter(|kind| operator.is_complete() && !is_provided(kind.text()))
            {
                let draft = Draft::new(
                    kind,
                    format!("the entry offers {}, and its bundle does not", kind.text()),
                    "render the entry again",
                );
                found.push(
                    draft
                        .severity(Warning)
                        .about(kind.text())
                        .in_listing(listing),
                );
            }
        }
    });
}
