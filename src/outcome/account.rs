//! The one account of what a scan checked. The summary, the skips and the fate of a baseline's
//! entries are all read off it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use super::{Reason, RuleRecord};
use crate::discover::Place;

#[derive(Default)]
pub struct Account {
    /// Where each target is.
    pub targets: Vec<Place>,
    /// Every unit that the scan met, whatever became of it.
    pub units: Vec<UnitRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum UnitKind {
    Bundle,
    /// One package's part of a catalog, or a template.
    Catalog,
    Chart,
    Manifests,
    /// The folder of a package in an operator repository: its `ci.yaml`, and which versions it has.
    #[serde(rename = "catalog")]
    PackageFolder,
    /// It could not be read, or is of a kind that olmscan does not check.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Checked,
    /// It is read only as an earlier version of what is checked.
    History(LeftOut),
    PassedOver(LeftOut),
}

/// Why a unit is not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeftOut {
    OutsideTargets,
    Unsupported(&'static str),
    Unchanged,
    OtherPackage,
    OtherChannel,
    NotHead,
    /// A catalog's objects that belong to no package.
    NoPackage,
}

/// How much is known of what a unit is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Identity {
    /// Its name, and for a catalog, those of its bundles.
    Known,
    OnlyPackage,
    /// It may be, or hold, anything.
    Unknown,
}

pub struct UnitRecord {
    pub source: String,
    /// For a bundle that only a catalog supplies, that catalog's.
    pub place: Place,
    pub kind: UnitKind,
    pub role: Role,
    pub identity: Identity,
    /// Empty if it is not known.
    pub package: String,
    /// The CSV's name or the chart's. A catalog has its label here.
    pub name: String,
    /// For a catalog, the labels that it has when it is reached through another target.
    pub other_labels: Vec<String>,
    /// It is a bundle that only a catalog supplies.
    pub is_listed_only: bool,
    /// `None` if no rule ran, as when it could not be read.
    pub run: Option<RuleRun>,
    /// What could not be judged.
    pub record: RuleRecord,
}

pub struct RuleRun {
    pub rules: Arc<EnabledRules>,
    /// How many needs were gathered for it.
    pub needs: Option<usize>,
}

/// The ids of the rules that were on.
pub struct EnabledRules {
    pub of_operator: Vec<&'static str>,
    pub of_package: Vec<&'static str>,
}

/// All the skips of one rule for one reason.
#[derive(Serialize)]
pub struct SkipGroup<'a> {
    pub count: usize,
    pub reason: &'a str,
    pub rule: &'static str,
    pub sources: Vec<&'a str>,
}

impl UnitRecord {
    /// With nothing known of it but where it is.
    pub fn new(source: &str, place: &Place, kind: UnitKind, role: Role) -> Self {
        Self {
            source: source.to_owned(),
            place: place.clone(),
            kind,
            role,
            identity: Identity::Unknown,
            package: String::new(),
            name: String::new(),
            other_labels: Vec::new(),
            is_listed_only: false,
            run: None,
            record: RuleRecord::default(),
        }
    }

    pub fn is_operator(&self) -> bool {
        matches!(
            self.kind,
            UnitKind::Bundle | UnitKind::Chart | UnitKind::Manifests
        )
    }

    /// Whether the rule was on here, whatever came of it.
    pub fn has_rule(&self, rule: &str) -> bool {
        self.run.as_ref().is_some_and(|run| {
            run.rules.of_operator.contains(&rule) || run.rules.of_package.contains(&rule)
        })
    }

    /// Whether the rule ran here, with all the evidence that it asked for.
    pub fn is_judged_by(&self, rule: &str) -> bool {
        self.has_rule(rule) && !self.record.is_unjudged(rule)
    }

    /// Why it was left, if it lies in a target.
    pub fn left_out(&self) -> Option<LeftOut> {
        match self.role {
            Role::Checked
            | Role::History(LeftOut::OutsideTargets)
            | Role::PassedOver(LeftOut::OutsideTargets) => None,
            Role::History(reason) | Role::PassedOver(reason) => Some(reason),
        }
    }
}

impl Account {
    /// The units that rules ran on. A package's folder stands for itself only when none of its
    /// versions or catalogs was checked with it.
    pub fn checked(&self) -> Vec<&UnitRecord> {
        let (folders, mut checked): (Vec<_>, Vec<_>) = self
            .with_rules()
            .partition(|unit| unit.kind == UnitKind::PackageFolder);
        let covered: BTreeSet<_> = checked.iter().map(|unit| &unit.package).collect();
        checked.extend(
            folders
                .into_iter()
                .filter(|folder| !covered.contains(&folder.package)),
        );
        checked
    }

    fn with_rules(&self) -> impl Iterator<Item = &UnitRecord> {
        self.units.iter().filter(|unit| unit.run.is_some())
    }

    /// The units within the targets that were not checked, each with the reason.
    pub fn passed_over(&self) -> impl Iterator<Item = (&UnitRecord, LeftOut)> {
        let units = self
            .units
            .iter()
            .filter(|unit| unit.kind != UnitKind::PackageFolder);
        units.filter_map(|unit| Some((unit, unit.left_out()?)))
    }

    /// Whether no flag has left out anything that the targets hold.
    pub fn is_whole(&self) -> bool {
        self.passed_over().all(|(_, reason)| !reason.is_by_flag())
    }

    /// How many bundles, charts and sets of manifests were checked.
    pub fn operator_count(&self) -> usize {
        self.with_rules().filter(|unit| unit.is_operator()).count()
    }

    /// The checked units, by their package's name.
    pub fn packages(&self) -> BTreeMap<&str, Vec<&UnitRecord>> {
        let mut packages: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for unit in self.with_rules() {
            packages
                .entry(unit.package.as_str())
                .or_default()
                .push(unit);
        }
        packages
    }

    pub fn skipped(&self) -> Vec<SkipGroup<'_>> {
        let mut groups: BTreeMap<(&str, &Reason), SkipGroup> = BTreeMap::new();
        for unit in &self.units {
            for skip in &unit.record.skips {
                let group = groups
                    .entry((skip.rule, &skip.reason))
                    .or_insert_with(|| SkipGroup {
                        count: 0,
                        reason: &skip.reason,
                        rule: skip.rule,
                        sources: Vec::new(),
                    });
                group.count += 1;
                group.sources.push(&unit.source);
            }
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        for group in &mut groups {
            group.sources = group.sources.iter().copied().unique().collect();
        }
        groups
    }
}

impl LeftOut {
    /// Whether the user asked for it to be left out.
    pub fn is_by_flag(self) -> bool {
        matches!(
            self,
            Self::Unchanged | Self::OtherPackage | Self::OtherChannel | Self::NotHead
        )
    }
}

impl std::fmt::Display for LeftOut {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::OutsideTargets => "it lies outside the targets",
            Self::Unsupported(reason) => reason,
            Self::Unchanged => "it has not changed since the commit that --since names",
            Self::OtherPackage => "it is not of a package that --package names",
            Self::OtherChannel => "it is not in a channel that --channel names",
            Self::NotHead => "it is not the head of a channel, and --heads asks only for those",
            Self::NoPackage => "these objects of the catalog belong to no package",
        })
    }
}
