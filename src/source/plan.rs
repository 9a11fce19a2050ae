//! Sorts the targets' bundles into groups that are read together.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Origin;
use super::discover::Discovery;
use super::disk;
use super::folder::{self, BundleFolder, real_name};
use super::target::Target;
use crate::model::{Form, PackageFolder, folder_version};
use crate::report::Failure;
use crate::yaml::FilePool;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Judged,
    /// Read only as history for the judged ones.
    Sibling,
}

#[derive(Clone)]
pub struct Entry {
    pub origin: Origin,
    pub part: Part,
}

/// Bundles that may be versions of one package.
#[derive(Default)]
pub struct Group {
    pub entries: Vec<Entry>,
    /// Where they lie as a package's versions, each in a folder named for it.
    package: Option<PathBuf>,
}

impl Group {
    pub fn package_folder(&self, pool: &FilePool) -> Option<PackageFolder> {
        self.package.as_deref().map(|path| folder::package(path, pool))
    }
}

#[derive(Default)]
pub struct Plan {
    pub groups: Vec<Group>,
    pub failures: Vec<Failure>,
    /// Bundles on disk are grouped by their package folder; all the others share the key `None`.
    group_of: HashMap<Option<PathBuf>, usize>,
    seen: HashSet<(PathBuf, Vec<PathBuf>)>,
    /// The groups whose package folder lies outside the target, with that folder as typed.
    partial: Vec<(usize, PathBuf)>,
}

impl Plan {
    pub fn of(targets: &[String]) -> Self {
        let mut plan = Self::default();
        for typed in targets {
            if let Err(error) = plan.add_target(typed) {
                plan.failures.push(Failure::new(Target::redacted(typed), error));
            }
        }
        plan
    }

    pub fn judged(&self) -> impl Iterator<Item = &Entry> {
        self.groups.iter().flat_map(|group| &group.entries).filter(|entry| entry.part == Part::Judged)
    }

    fn add_target(&mut self, typed: &str) -> Result<()> {
        match Target::parse(typed)? {
            Target::Stdin => {
                self.add(Some(typed.into()), Origin::Stdin);
            }
            Target::Image(reference) => {
                self.add(None, Origin::Image { typed: typed.to_owned(), reference });
            }
            Target::Path(path) => {
                let found = Discovery::of_target(&path);
                if found.bundles.is_empty() && found.failures.is_empty() {
                    let manifests = found.charts.is_empty().then_some(Origin::Manifests(path));
                    for origin in found.charts.into_iter().map(Origin::Chart).chain(manifests) {
                        self.add(Some(origin.source().into()), origin);
                    }
                }
                self.failures.extend(found.failures);
                let is_one_bundle = found.bundles.len() == 1;
                for bundle in found.bundles {
                    self.add_folder(bundle, is_one_bundle);
                }
            }
        }
        Ok(())
    }

    fn add_folder(&mut self, bundle: BundleFolder, is_whole_target: bool) {
        if !self.is_new(&bundle) {
            return;
        }
        let package = (bundle.form != Form::LoneCsv).then(|| bundle.package_folder());
        let is_versioned = folder_version(&real_name(&bundle.version_folder())).is_some();
        let group = self.add(package.as_deref().map(canonical), Origin::Folder(bundle));
        if let Some(package) =
            package.as_ref().filter(|package| is_versioned || real_name(&disk::above(package)) == "operators")
        {
            self.groups[group].package.get_or_insert_with(|| package.clone());
        }
        self.partial.extend(package.filter(|_| is_whole_target).map(|package| (group, package)));
    }

    fn is_new(&mut self, bundle: &BundleFolder) -> bool {
        let others = bundle.other_csvs.iter().map(|path| canonical(path)).collect();
        self.seen.insert((canonical(&bundle.path), others))
    }

    fn add(&mut self, key: Option<PathBuf>, origin: Origin) -> usize {
        let group = *self.group_of.entry(key).or_insert(self.groups.len());
        self.groups.resize_with(self.groups.len().max(group + 1), Group::default);
        self.groups[group].entries.push(Entry { origin, part: Part::Judged });
        group
    }

    /// Adds the other versions that lie beside a bundle that was named alone.
    pub fn add_siblings(&mut self) {
        let mut done = HashSet::new();
        for (group, package) in std::mem::take(&mut self.partial).into_iter().filter(|(group, _)| done.insert(*group)) {
            for sibling in Discovery::siblings(&package) {
                if self.is_new(&sibling) {
                    self.groups[group].entries.push(Entry { origin: Origin::Folder(sibling), part: Part::Sibling });
                }
            }
        }
    }
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
