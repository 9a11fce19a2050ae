//! What became of an entry that a scan did not find again, by the account of what it checked.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::Entry;
use crate::discover::Place;
use crate::outcome::{Account, Identity, UnitKind, UnitRecord};

pub enum Fate {
    /// Its rule judged its unit.
    Fixed,
    /// Its unit is gone.
    Removed,
    Unseen,
}

pub struct Fates<'a> {
    account: &'a Account,
    baseline_folder: &'a Place,
    by_package: HashMap<&'a str, Vec<&'a UnitRecord>>,
    by_place: HashMap<&'a Place, Vec<&'a UnitRecord>>,
    /// The ids of the rules that judge a package as a whole.
    package_rules: HashSet<&'static str>,
}

pub fn places_by_source(account: &Account) -> HashMap<&str, &Place> {
    account
        .units
        .iter()
        .map(|unit| (unit.source.as_str(), &unit.place))
        .collect()
}

impl<'a> Fates<'a> {
    pub fn new(account: &'a Account, baseline_folder: &'a Place) -> Self {
        let runs = account
            .units
            .iter()
            .filter_map(|unit| unit.run.as_ref())
            .unique_by(|run| Arc::as_ptr(&run.rules));
        Self {
            account,
            baseline_folder,
            by_package: account
                .units
                .iter()
                .into_group_map_by(|unit| unit.package.as_str()),
            by_place: account.units.iter().into_group_map_by(|unit| &unit.place),
            package_rules: runs
                .flat_map(|run| &run.rules.of_package)
                .copied()
                .collect(),
        }
    }

    pub fn of(&self, entry: &Entry) -> Fate {
        let units = self.units_of(entry);
        if units.is_empty() {
            return if self.is_gone(entry) {
                Fate::Removed
            } else {
                Fate::Unseen
            };
        }
        let is_judged = units.iter().all(|unit| {
            unit.is_judged_by(&entry.summary.rule)
                && entry
                    .rests_on
                    .iter()
                    .all(|kind| unit.record.evidence.contains(kind))
        });
        if is_judged { Fate::Fixed } else { Fate::Unseen }
    }

    /// The units that the entry is about.
    fn units_of(&self, entry: &Entry) -> Vec<&'a UnitRecord> {
        let at_place = entry
            .place
            .as_ref()
            .and_then(|place| self.by_place.get(place))
            .into_iter()
            .flatten();
        let same_place = at_place
            .copied()
            .filter(|unit| {
                self.is_named_by(entry, unit) || has_lost_or_gained_its_name(entry, unit)
            })
            .collect_vec();
        // A namesake in another folder is another unit, unless the folder has been moved.
        if !same_place.is_empty()
            || entry
                .place
                .as_ref()
                .and_then(Place::path)
                .is_some_and(|path| path.exists())
        {
            return same_place;
        }
        self.in_package(entry)
            .iter()
            .copied()
            .filter(|unit| self.is_named_by(entry, unit))
            .collect()
    }

    fn in_package(&self, entry: &Entry) -> &[&'a UnitRecord] {
        self.by_package
            .get(entry.summary.package.as_str())
            .map_or(&[], Vec::as_slice)
    }

    fn is_named_by(&self, entry: &Entry, unit: &UnitRecord) -> bool {
        let summary = &entry.summary;
        if unit.package != summary.package {
            return false;
        }
        let is_about_package = self.package_rules.contains(summary.rule.as_str());
        match unit.kind {
            UnitKind::Catalog => {
                (is_about_package || !summary.catalog.is_empty())
                    && (unit.name == summary.catalog
                        || unit.other_labels.contains(&summary.catalog))
            }
            UnitKind::PackageFolder => {
                is_about_package && summary.catalog.is_empty() && summary.bundle.is_empty()
            }
            // What is said of a listed bundle's entry is said of its catalog.
            _ => {
                summary.catalog.is_empty()
                    && unit.name == summary.bundle
                    && !(is_about_package && unit.is_listed_only)
            }
        }
    }

    fn is_gone(&self, entry: &Entry) -> bool {
        if let Some(place) = &entry.place {
            if self.is_in_targets(place) {
                return !self.may_be_hidden_at(place, entry);
            }
            if place.path().is_none_or(|path| path.exists()) {
                return false;
            }
        }
        // With no place to go by, the scan must have listed the whole package, or all that lies
        // beside the baseline.
        let package = self.in_package(entry);
        if package.is_empty() {
            return self.is_in_targets(self.baseline_folder)
                && !self.account.units.iter().any(|unit| may_hide(unit, entry));
        }
        let is_listed = package
            .iter()
            .any(|unit| matches!(unit.kind, UnitKind::Catalog | UnitKind::PackageFolder));
        is_listed
            && entry.summary.catalog.is_empty()
            && package.iter().all(|unit| unit.identity == Identity::Known)
    }

    fn is_in_targets(&self, place: &Place) -> bool {
        self.account
            .targets
            .iter()
            .any(|target| target.holds(place))
    }

    /// Whether something at or above a place was not read, and may be or hold the entry's unit.
    fn may_be_hidden_at(&self, place: &Place, entry: &Entry) -> bool {
        let around = match place {
            Place::Path(path) => path
                .ancestors()
                .map(|path| Place::Path(path.to_owned()))
                .collect(),
            Place::Named(_) => vec![place.clone()],
        };
        let mut units = around
            .iter()
            .filter_map(|place| self.by_place.get(place))
            .flatten();
        units.any(|unit| {
            if unit.kind == UnitKind::PackageFolder {
                unit.place == *place
            } else {
                may_hide(unit, entry)
            }
        })
    }
}

/// A bundle whose CSV or annotations do not parse has no name, or not its own.
fn has_lost_or_gained_its_name(entry: &Entry, unit: &UnitRecord) -> bool {
    let is_alone_there =
        unit.is_operator() && !unit.is_listed_only && entry.summary.catalog.is_empty();
    is_alone_there && (unit.identity != Identity::Known || entry.summary.bundle.is_empty())
}

fn may_hide(unit: &UnitRecord, entry: &Entry) -> bool {
    match unit.identity {
        Identity::Known => false,
        Identity::OnlyPackage => unit.package == entry.summary.package,
        Identity::Unknown => true,
    }
}
