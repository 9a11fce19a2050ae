//! Whether a target names a unit, or sweeps over what has been published.

use crate::discover::{BundleFolder, Found, Place, Survey, Unit, layout};
use crate::system::disk;

/// The places of the bundles and the catalogs that the target stands for.
pub fn named_places(survey: &Survey) -> impl Iterator<Item = Place> {
    let units = survey.units.iter();
    let bundles = units.filter(|unit| matches!(unit.found, Found::Bundle(_)));
    let has_one_bundle = bundles.count() == 1;
    let is_named = move |unit: &&Unit| match &unit.found {
        Found::Bundle(bundle) => {
            // In the oldest layout a package's bundles share their folder.
            let own_folder = Place::of_path(&bundle.version_folder());
            (has_one_bundle && own_folder.holds(&survey.place))
                || is_working_copy(bundle, has_one_bundle)
        }
        Found::Catalog(_) => unit.place.holds(&survey.place),
        _ => survey.units.len() == 1,
    };
    let named = survey.units.iter().filter(is_named);
    named.map(|unit| unit.place.clone())
}

/// Such as `bundle/` or `bundle-ocp/` in an operator's own repository, which holds what is to be
/// submitted next.
fn is_working_copy(bundle: &BundleFolder, is_alone: bool) -> bool {
    let is_published = layout::is_named_for_version(&bundle.version_folder())
        || layout::is_repository_package(&bundle.package_folder());
    !is_published && (is_alone || disk::real_name(&bundle.path).starts_with("bundle"))
}
