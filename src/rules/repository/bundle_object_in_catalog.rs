use crate::platform::Release;
use crate::rules::catalog;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-object-in-catalog",
    severity: Error,
    summary: "A catalog for OpenShift 4.17 or later embeds whole objects",
    doc: "\
From that release on, the pipelines want `olm.csv.metadata` in place of `olm.bundle.object`.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    catalog::each(package, out, |catalog, found| {
        let is_recent = catalog.template.is_none()
            && Release::parse_minor(&catalog.input.label)
                .is_some_and(|release| release >= Release(4, 17));
        if let Some(object) = catalog
            .listings
            .iter()
            .filter(|_| is_recent)
            .find_map(|listing| listing.properties("olm.bundle.object").next())
        {
            found.push(Draft::new(
                object,
                "the catalog embeds bundle objects",
                "render it with `--migrate-level bundle-object-to-csv-metadata`",
            ));
        }
    });
}
