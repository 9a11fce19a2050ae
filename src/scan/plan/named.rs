//! Whether a target names one unit, or sweeps over what has been published.

use itertools::Itertools;

use crate::discover::{BundleFolder, Found, Place, Survey, layout};

/// The place among the survey's units of the bundle or the catalog that the target stands for.
pub fn named_unit(survey: &Survey) -> Option<usize> {
    let units = survey.units.iter().enumerate();
    let (at, unit) = units
        .filter(|(_, unit)| is_olm(&unit.found))
        .exactly_one()
        .ok()?;
    let is_named = match &unit.found {
        Found::Bundle(bundle) => {
            let own_folder = Place::of_path(&bundle.version_folder());
            own_folder.holds(&survey.place) || is_working_copy(bundle)
        }
        Found::Catalog(_) => unit.place.holds(&survey.place),
        _ => true,
    };
    is_named.then_some(at)
}

fn is_olm(found: &Found) -> bool {
    matches!(
        found,
        Found::Bundle(_) | Found::BundleImage(_) | Found::Catalog(_) | Found::CatalogImage(_)
    )
}

/// Such as `bundle/` in an operator's own repository, which holds what is to be submitted next.
fn is_working_copy(bundle: &BundleFolder) -> bool {
    !layout::is_named_for_version(&bundle.version_folder())
        && !layout::is_repository_package(&bundle.package_folder())
}
