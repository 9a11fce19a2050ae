pub(super) mod catalog_bundle_invalid;
pub(super) mod catalog_channel_invalid;
pub(super) mod catalog_deprecation_invalid;
pub(super) mod catalog_entry_mismatch;
pub(super) mod catalog_invalid;
pub(super) mod catalog_package_invalid;
pub(super) mod catalog_template_invalid;

use super::Family;
use super::prelude::*;
use crate::olm::catalog::Catalog;

pub const FAMILY: Family = Family {
    title: "Catalogs",
    profiles: &[],
    rules: &[
        &catalog_invalid::RULE,
        &catalog_package_invalid::RULE,
        &catalog_channel_invalid::RULE,
        &catalog_bundle_invalid::RULE,
        &catalog_deprecation_invalid::RULE,
        &catalog_template_invalid::RULE,
        &catalog_entry_mismatch::RULE,
    ],
};

pub const REFUSED: &str = "opm refuses the whole catalog";

/// Reports what `faults` finds in each of the package's catalogs.
pub fn each(package: &Package, out: &mut Verdict, faults: impl Fn(&Catalog, &mut Vec<Draft>)) {
    for catalog in &package.catalogs {
        let mut drafts = Vec::new();
        faults(catalog, &mut drafts);
        out.extend(
            drafts
                .into_iter()
                .map(|draft| draft.in_catalog(catalog.input)),
        );
    }
}

fn refusal(cause: Cause, at: Node, message: impl Into<String>, help: impl Into<String>) -> Draft {
    Draft::new(at, message, help).cause(&cause).effect(REFUSED)
}

/// The second and later nodes with the same text, each with the first.
fn repeats<'a>(names: impl Iterator<Item = Node<'a>>) -> Vec<(Node<'a>, Node<'a>)> {
    let mut first_of = std::collections::HashMap::new();
    let named = names.filter(|name| !name.text().is_empty());
    named
        .filter_map(|name| {
            first_of
                .get(name.text())
                .map(|first| (name, *first))
                .or_else(|| first_of.insert(name.text(), name).and(None))
        })
        .collect()
}
