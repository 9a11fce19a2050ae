//! Targets that are read for their own sake and not checked: `--previous`, and those of `can-i`,
//! `diff` and `explain`.

use std::path::Path;

use itertools::Itertools;

use super::candidate::Candidate;
use super::read::read_operator;
use super::workers::isolated;
use crate::discover::{self, Found, Unit, layout};
use crate::load;
use crate::load::chart::Values;
use crate::operator::{Input, Operator};
use crate::outcome::{Failure, UnitKind};
use crate::registry::Registries;
use crate::rules::Profile;
use crate::system::disk;
use crate::yaml::FilePool;

/// The bundles that a target is or holds; where it has none, its charts or its manifests.
pub fn load_operators(
    target: &str,
    values: &Values,
    registries: &Registries,
) -> Vec<Result<Input, Failure>> {
    let surveys = discover::survey_all(&[target.to_owned()], registries);
    let units = surveys.into_iter().flat_map(|survey| survey.units);
    let (unreadable, others): (Vec<_>, Vec<_>) =
        units.partition(|unit| matches!(unit.found, Found::Unreadable(_)));
    let pool = FilePool::default();
    let wanted = unreadable
        .into_iter()
        .chain(others.into_iter().min_set_by_key(preference));
    wanted
        .map(|unit| {
            let loaded = isolated(|| load::input(&unit, values, registries, &pool))
                .map_err(|error| Failure::new(&unit.source, error));
            read_operator(&loaded)?;
            loaded
        })
        .collect()
}

/// That of the operator repository which a bundle's folder lies in, if it lies in one.
pub fn repository_profile(input: &Input) -> Option<Profile> {
    input.bundle_files()?.folder_name.as_ref()?;
    let bundle = disk::real_path(Path::new(&input.source));
    let mut above = bundle.ancestors().skip(1).take(DEEPEST_IN_PACKAGE);
    let package = above.find(|folder| layout::is_repository_package(folder))?;
    Profile::of_repository(&load::folder::package(package, &[], &FilePool::default()))
}

/// As the CSV is in `1.0.0/bundle/manifests/`.
const DEEPEST_IN_PACKAGE: usize = 4;

/// The least wins. What cannot be an operator is last, and says why when it is loaded.
fn preference(unit: &Unit) -> u8 {
    match unit.found {
        Found::Bundle(_) | Found::BundleImage(_) => 0,
        Found::Chart(_) | Found::Manifests(_) | Found::Stdin => 1,
        Found::Catalog(_) | Found::CatalogImage(_) => 2,
        Found::Unsupported(_) | Found::Unreadable(_) => 3,
    }
}

/// What `--previous` names.
#[derive(Default)]
pub struct Previous<'a> {
    pub operators: Vec<Operator<'a>>,
    /// The kind of each unit that is checked.
    pub checked_kinds: Vec<UnitKind>,
}

impl<'a> Previous<'a> {
    /// Those of the same package and packaging. Where only one unit can be meant, it gets them
    /// whatever their names, since a package may have been renamed or repackaged.
    pub fn for_package(&self, name: &str, candidates: &[&Candidate]) -> Vec<&Operator<'a>> {
        let is_bundle = candidates
            .iter()
            .any(|candidate| candidate.kind == UnitKind::Bundle);
        let alike = self
            .checked_kinds
            .iter()
            .filter(|&&kind| (kind == UnitKind::Bundle) == is_bundle)
            .count();
        self.operators
            .iter()
            .filter(|previous| {
                let is_packaged_alike = previous.is_applied_directly() != is_bundle;
                self.checked_kinds.len() == 1
                    || (is_packaged_alike && (alike == 1 || previous.package == name))
            })
            .collect()
    }
}
