//! Sorts the units of the targets into groups that are read together.

mod catalogs;
mod group;
mod named;
mod since;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Selection;
use super::selection::{Change, Facts};
use super::setup::Setup;
use crate::discover::{self, BundleFolder, Changes, Found, Place, Survey, Unit, layout};
use crate::olm::Form;
use crate::outcome::{Failure, Identity, Report, Role, UnitKind, UnitRecord};
use crate::registry::{Archived, Location, Registries};
use crate::system::disk;

pub use catalogs::{CatalogPart, OpenCatalog};
pub use group::{Folder, Group, Member};
use named::named_places;

pub struct Plan {
    /// Those that hold something to check.
    pub groups: Vec<Group>,
    /// The account of all else, which needs no reading.
    pub report: Report,
}

/// What the units of one group have in common.
#[derive(PartialEq, Eq, Hash)]
enum GroupKey {
    /// The real path of a package's folder.
    Folder(PathBuf),
    /// Bundle images and lone CSVs, which may be versions of one package wherever they came from.
    Loose,
    /// A package in the catalogs of one target, with no folder.
    Listed {
        target: usize,
        package: String,
    },
    Alone(Place),
}

struct Planner<'a> {
    selection: &'a Selection,
    registries: &'a Registries,
    setup: &'a Arc<Setup>,
    groups: Vec<Group>,
    group_at: HashMap<GroupKey, usize>,
    /// Targets may overlap.
    seen: HashSet<Place>,
    /// The units that some target names by themselves.
    named: HashSet<Place>,
    /// The catalogs that `--since` has left unread, in whole or in part. They may yet be wanted as
    /// the history of a package.
    pending: Vec<Arc<OpenCatalog>>,
    /// How many catalogs have been met, which keeps a package's parts in that order.
    catalog_count: usize,
    report: Report,
}

impl Plan {
    pub fn of(
        surveys: Vec<Survey>,
        selection: &Selection,
        registries: &Registries,
        setup: &Arc<Setup>,
    ) -> Self {
        let mut planner = Planner {
            selection,
            registries,
            setup,
            groups: Vec::new(),
            group_at: HashMap::new(),
            seen: HashSet::new(),
            named: surveys.iter().flat_map(named_places).collect(),
            pending: Vec::new(),
            catalog_count: 0,
            report: Report::default(),
        };
        let mut work_trees = Vec::new();
        for (target, survey) in surveys.into_iter().enumerate() {
            planner.report.account.targets.push(survey.place.clone());
            match since::changes_around(&survey, selection, &mut work_trees) {
                Ok(changes) => planner.add_target(target, survey, changes.as_deref()),
                Err(error) => {
                    let source = survey.walked.unwrap_or_default().display().to_string();
                    planner.fail(&source, &survey.place, error);
                }
            }
        }
        planner.finish()
    }
}

impl Planner<'_> {
    fn add_target(&mut self, target: usize, survey: Survey, changes: Option<&Changes>) {
        let feeds = changes.map(|changes| since::Feeds::of(self.setup, changes));
        for unit in survey.units {
            // The images of an archive share its place.
            let is_on_disk = survey.walked.is_some();
            if is_on_disk
                && !matches!(unit.found, Found::Unsupported(_))
                && !self.seen.insert(unit.place.clone())
            {
                continue;
            }
            let change = match (changes, &feeds) {
                (Some(changes), Some(feeds)) => since::change_of(&unit, changes, feeds),
                _ => Change::NotCompared,
            };
            self.add_unit(target, unit, change, changes);
        }
        if let (Some(changes), Some(root), Some(real_root)) =
            (changes, &survey.walked, survey.place.path())
        {
            self.add_what_is_not_on_disk(root, real_root, changes);
        }
    }

    fn add_unit(&mut self, target: usize, unit: Unit, change: Change, changes: Option<&Changes>) {
        let mut facts = Facts::new(change);
        match &unit.found {
            Found::Catalog(_) | Found::CatalogImage(_) => {
                self.add_catalog(target, unit, change, changes);
            }
            Found::Unsupported(reason) => {
                facts.unsupported = Some(reason);
                self.leave(&unit, facts);
            }
            Found::Unreadable(cause) => {
                if self.selection.role(facts) == Role::Checked {
                    self.fail(&unit.source, &unit.place, cause);
                } else {
                    self.leave(&unit, facts);
                }
            }
            _ if self.is_listed_in_its_archive(&unit) => {}
            _ => {
                let edited = match changes {
                    Some(changes) => since::edits_of(&unit, changes),
                    None => Vec::new(),
                };
                self.add_member(Member {
                    is_named: self.named.contains(&unit.place),
                    unit,
                    is_in_target: true,
                    change,
                    edited,
                    setup: self.setup.clone(),
                });
            }
        }
    }

    fn add_member(&mut self, member: Member) {
        let group = match &member.unit.found {
            Found::Bundle(bundle) if bundle.form != Form::LoneCsv => {
                self.group_of_bundle(bundle, member.change)
            }
            Found::Bundle(_) | Found::BundleImage(_) => self.group(GroupKey::Loose),
            _ => self.group(GroupKey::Alone(member.unit.place.clone())),
        };
        group.members.push(member);
    }

    fn group_of_bundle(&mut self, bundle: &BundleFolder, change: Change) -> &mut Group {
        let package = bundle.package_folder();
        if layout::is_repository_package(&package)
            || layout::is_named_for_version(&bundle.version_folder())
        {
            return self.group_of_package(&package, change);
        }
        // Such as `bundle/` in an operator's own repository, whose folder says nothing of the
        // package.
        let group = self.group(GroupKey::Folder(disk::real_path(&package)));
        group.beside.get_or_insert(package);
        group
    }

    /// `change` is that of a unit in it, and tells only whether there is a `--since`.
    fn group_of_package(&mut self, package: &Path, change: Change) -> &mut Group {
        let real = disk::real_path(package);
        let group = self.group(GroupKey::Folder(real.clone()));
        if group.folder.is_none() {
            let change = if change == Change::NotCompared {
                change
            } else {
                Change::Unchanged
            };
            group.folder = Some(Folder {
                path: package.to_owned(),
                place: Place::Path(real),
                change,
                removed: Vec::new(),
            });
            group.beside = Some(package.to_owned());
            if layout::is_repository_package(package) {
                group.name = Some(disk::real_name(package));
            }
        }
        group
    }

    fn group(&mut self, key: GroupKey) -> &mut Group {
        let at = *self.group_at.entry(key).or_insert(self.groups.len());
        if at == self.groups.len() {
            self.groups.push(Group::default());
        }
        &mut self.groups[at]
    }

    /// Such a bundle is checked through the catalog, which gives it its edges.
    fn is_listed_in_its_archive(&self, unit: &Unit) -> bool {
        let Found::BundleImage(image) = &unit.found else {
            return false;
        };
        let Location::Archive(Archived(archive, at)) = &image.location else {
            return false;
        };
        let parts = self.groups.iter().flat_map(|group| &group.parts);
        parts
            .flat_map(|part| &part.share.images)
            .any(|image| archive.find(image) == Some(*at))
    }

    fn fail(&mut self, source: &str, place: &Place, cause: impl std::fmt::Display) {
        self.report.failures.push(Failure::new(source, cause));
        self.report.account.units.push(UnitRecord::new(
            source,
            place,
            UnitKind::Other,
            Role::Checked,
        ));
    }

    fn leave(&mut self, unit: &Unit, facts: Facts) {
        let mut record = UnitRecord::new(
            &unit.source,
            &unit.place,
            UnitKind::Other,
            self.selection.role(facts),
        );
        if facts.unsupported.is_some() {
            record.identity = Identity::Known;
        }
        self.report.account.units.push(record);
    }

    fn finish(mut self) -> Plan {
        let wanted: Vec<bool> = self
            .groups
            .iter()
            .map(|group| group.has_checked_unit(self.selection))
            .collect();
        self.add_catalog_history(&wanted);
        let mut groups = Vec::new();
        for (mut group, is_wanted) in std::mem::take(&mut self.groups).into_iter().zip(wanted) {
            if is_wanted {
                self.add_history_beside(&mut group);
                group.parts.sort_by_key(|part| part.catalog.order);
                groups.push(group);
            } else {
                self.report
                    .account
                    .units
                    .extend(group.unread_records(self.selection));
            }
        }
        Plan {
            groups,
            report: self.report,
        }
    }

    /// Adds the versions and the templates of a package that lie outside the targets.
    fn add_history_beside(&mut self, group: &mut Group) {
        let Some(package) = group.beside.clone() else {
            return;
        };
        let place = Place::of_path(&package);
        if self
            .report
            .account
            .targets
            .iter()
            .any(|target| target.holds(&place))
        {
            return;
        }
        for unit in discover::bundles_beside(&package) {
            if self.seen.insert(unit.place.clone()) {
                group.members.push(Member {
                    unit,
                    is_in_target: false,
                    is_named: false,
                    change: Change::Unchanged,
                    edited: Vec::new(),
                    setup: self.setup.clone(),
                });
            }
        }
        if group.parts.is_empty() {
            self.add_templates_beside(&package, group);
        }
    }
}
