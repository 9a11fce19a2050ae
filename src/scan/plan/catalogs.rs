//! Opens catalogs, and hands each package's part to its group.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{Group, GroupKey, Planner};
use crate::discover::{CatalogRoot, Changes, Found, Place, Unit, layout};
use crate::load::catalog::{BaseCatalog, CatalogFile, CatalogFiles, INDEX_IGNORE, Share};
use crate::olm::catalog::providers::Providers;
use crate::outcome::Role;
use crate::registry::{Archive, Archived, Location};
use crate::scan::selection::{Change, Facts};
use crate::system::disk;

/// One catalog or template.
pub struct OpenCatalog {
    pub source: String,
    pub place: Place,
    /// `None` for an image.
    pub root: Option<CatalogRoot>,
    pub is_in_target: bool,
    /// A target names it by itself, and it holds one package.
    pub is_named: bool,
    /// The bundles that it only names may be pulled without `--pull`.
    pub is_remote: bool,
    /// Other images that came with it.
    pub archive: Option<Arc<Archive>>,
    /// With `--since`, if it has changed.
    pub base: Option<BaseCatalog>,
    pub providers: Option<Arc<Providers>>,
    pub(super) order: usize,
}

/// One package's part of a catalog.
pub struct CatalogPart {
    pub catalog: Arc<OpenCatalog>,
    pub share: Share,
    pub change: Change,
}

impl CatalogPart {
    pub fn facts(&self) -> Facts<'_> {
        let is_named = !self.share.is_broken && !self.share.package.is_empty();
        Facts {
            is_in_target: self.catalog.is_in_target,
            package: is_named.then_some(&self.share.package),
            ..Facts::new(self.change)
        }
    }
}

impl OpenCatalog {
    fn new(unit: &Unit, order: usize) -> Self {
        let mut catalog = Self {
            source: unit.source.clone(),
            place: unit.place.clone(),
            root: None,
            is_in_target: true,
            is_named: false,
            is_remote: false,
            archive: None,
            base: None,
            providers: None,
            order,
        };
        match &unit.found {
            Found::Catalog(root) => catalog.root = Some(root.clone()),
            Found::CatalogImage(image) => match &image.location {
                Location::Registry(_) => catalog.is_remote = true,
                Location::Archive(Archived(archive, _)) => catalog.archive = Some(archive.clone()),
            },
            _ => {}
        }
        catalog
    }

    /// The folder of one of its packages, if it lies in an operator repository.
    fn package_folder(&self, package: &str) -> Option<PathBuf> {
        let root = self.root.as_ref()?;
        root.template_of().or_else(|| {
            layout::package_folder(&layout::operators_for_catalog(&root.path)?, package)
        })
    }
}

impl Planner<'_> {
    pub(super) fn add_catalog(
        &mut self,
        target: usize,
        unit: Unit,
        change: Change,
        changes: Option<&Changes>,
    ) {
        let mut catalog = OpenCatalog::new(&unit, self.catalog_count);
        self.catalog_count += 1;
        if self.selection.role(Facts::new(change)) != Role::Checked {
            self.leave(&unit, Facts::new(change));
            return self.pending.push(Arc::new(catalog));
        }
        let read = match self.read_catalog(&unit, &mut catalog, changes) {
            Ok(read) => read,
            Err(error) => return self.fail(&unit.source, &unit.place, error),
        };
        catalog.is_named = self.named.contains(&unit.place) && read.changed.len() == 1;
        let catalog = Arc::new(catalog);
        if read.has_unread_files {
            let rest = Unit::new(
                format!("the rest of {}", unit.source),
                unit.place,
                unit.found,
            );
            self.leave(&rest, Facts::new(Change::Unchanged));
            self.pending.push(catalog.clone());
        }
        for share in read.changed {
            self.add_part(
                target,
                CatalogPart {
                    catalog: catalog.clone(),
                    share,
                    change,
                },
            );
        }
    }

    fn read_catalog(
        &self,
        unit: &Unit,
        catalog: &mut OpenCatalog,
        changes: Option<&Changes>,
    ) -> Result<Read> {
        let files = match &unit.found {
            Found::CatalogImage(image) => {
                CatalogFiles::in_image(image, &unit.source, self.registries)?
            }
            Found::Catalog(root) => CatalogFiles::on_disk(&root.path)?,
            _ => unreachable!("only catalogs are read as catalogs"),
        };
        let read = match (changes, unit.place.path()) {
            (Some(changes), Some(real)) => read_around_changes(
                &files,
                real,
                changes,
                catalog.base.insert(BaseCatalog::default()),
            ),
            _ => read_whole(&files),
        };
        ensure!(!read.is_empty, "the catalog holds nothing to check");
        let root = catalog.root.as_ref();
        if !root.is_some_and(|root| is_part_of_larger(root, &read)) {
            catalog.providers = providers(&files, &read).map(Arc::new);
        }
        Ok(read)
    }

    fn add_part(&mut self, target: usize, part: CatalogPart) {
        let package = &part.share.package;
        let group = match part.catalog.package_folder(package) {
            Some(folder) => self.group_of_package(&folder, part.change),
            // Objects that name no package have nothing to do with those of another catalog.
            None if package.is_empty() => self.group(GroupKey::Alone(part.catalog.place.clone())),
            None => self.group(GroupKey::Listed {
                target,
                package: package.clone(),
            }),
        };
        if group.name.is_none() && !package.is_empty() {
            group.name = Some(package.clone());
        }
        group.parts.push(part);
    }

    /// Gives the packages that are read their unchanged parts too, so that `--since` sees the same
    /// upgrade graph as a whole scan does. `wanted` says which groups are read.
    pub(super) fn add_catalog_history(&mut self, wanted: &[bool]) {
        for (group, _) in self
            .groups
            .iter_mut()
            .zip(wanted)
            .filter(|(_, is_wanted)| **is_wanted)
        {
            for catalog in &self.pending {
                let has_part = group
                    .parts
                    .iter()
                    .any(|part| Arc::ptr_eq(&part.catalog, catalog));
                if !has_part && let Some(path) = usual_path_of(group, catalog) {
                    add_as_history(group, catalog, &path);
                }
            }
        }
    }

    pub(super) fn add_templates_beside(&mut self, package: &Path, group: &mut Group) {
        for path in layout::templates_of(package) {
            let unit = Unit::new(
                path.display().to_string(),
                Place::of_path(&path),
                Found::Catalog(CatalogRoot { path: path.clone() }),
            );
            if self.seen.insert(unit.place.clone()) {
                let catalog = OpenCatalog {
                    is_in_target: false,
                    ..OpenCatalog::new(&unit, self.catalog_count)
                };
                self.catalog_count += 1;
                add_as_history(group, &Arc::new(catalog), &path);
            }
        }
    }
}

/// Where a repository keeps a package's part of a catalog: in a folder of its name, or as its
/// template.
fn usual_path_of(group: &Group, catalog: &OpenCatalog) -> Option<PathBuf> {
    let folder = group.folder.as_ref()?;
    let root = catalog.root.as_ref()?;
    let name = disk::real_name(&folder.path);
    let path = if root.path.is_file() {
        root.path.clone()
    } else {
        root.path.join(&name)
    };
    let is_ours = catalog.package_folder(&name).is_some_and(|theirs| {
        theirs == folder.path
            || (theirs.file_name() == folder.path.file_name()
                && Place::of_path(&theirs) == folder.place)
    });
    (is_ours && path.exists()).then_some(path)
}

/// History that cannot be listed is left to a scan that checks it.
fn add_as_history(group: &mut Group, catalog: &Arc<OpenCatalog>, path: &Path) {
    let Ok(files) = CatalogFiles::on_disk(path) else {
        return;
    };
    for share in split_all(&files) {
        group.parts.push(CatalogPart {
            catalog: catalog.clone(),
            share,
            change: Change::Unchanged,
        });
    }
}

/// What was read of a catalog.
struct Read {
    /// The parts of the packages that have changed; with no `--since`, of all.
    changed: Vec<Share>,
    has_unread_files: bool,
    /// None of its files, changed or not, holds anything now.
    is_empty: bool,
}

/// Whether its other packages may lie elsewhere, so that it cannot show what is not provided.
fn is_part_of_larger(root: &CatalogRoot, read: &Read) -> bool {
    if let [only] = &read.changed[..]
        && !read.has_unread_files
        && root.is_folder_of(&only.package)
    {
        return true;
    }
    root.is_part_of_catalog()
}

/// The files that have not changed are read for this only if a changed package requires something.
fn providers(files: &CatalogFiles, read: &Read) -> Option<Providers> {
    if !read
        .changed
        .iter()
        .any(|share| share.offer.has_requirements)
    {
        return None;
    }
    let all = if read.has_unread_files {
        &split_all(files)
    } else {
        &read.changed
    };
    if all.iter().any(|share| share.is_broken) {
        return None;
    }
    let offers = all
        .iter()
        .map(|share| (share.package.clone(), share.offer.clone()));
    Some(Providers(offers.collect()))
}

fn read_whole(files: &CatalogFiles) -> Read {
    let changed = split_all(files);
    Read {
        is_empty: changed.is_empty(),
        changed,
        has_unread_files: false,
    }
}

/// Stops at the first file that holds something, so that a large catalog is not parsed for this.
fn are_all_empty(files: &CatalogFiles, chosen: &[&CatalogFile]) -> bool {
    chosen
        .iter()
        .all(|file| Share::split(files, &[file], |_| true).is_empty())
}

fn split_all(files: &CatalogFiles) -> Vec<Share> {
    Share::split(files, &files.files.iter().collect_vec(), |_| true)
}

/// A package has changed if a changed file has or had any of it. Its other objects may be in any
/// file, so the rest are searched for its name, which is far quicker than parsing them.
fn read_around_changes(
    files: &CatalogFiles,
    real_root: &Path,
    changes: &Changes,
    base: &mut BaseCatalog,
) -> Read {
    let (changed, unchanged): (Vec<&CatalogFile>, Vec<_>) = files.files.iter().partition(|file| {
        changes.touches(&real_root.iter().chain(&file.below).collect::<PathBuf>())
    });
    base.changed_files = changed.iter().map(|file| file.shown.clone()).collect();
    for bytes in changes.contents_before(real_root) {
        base.add_file(&bytes);
    }
    if changes.has_changed_file(real_root, INDEX_IGNORE) {
        return read_whole(files);
    }
    let mut shares = Share::split(files, &changed, |_| true);
    let is_empty = shares.is_empty() && are_all_empty(files, &unchanged);
    // A package that is gone is still checked, for objects of its that were left behind.
    shares.extend(base.packages.iter().map(|package| Share::empty(package)));
    let packages: BTreeSet<_> = shares.iter().map(|share| share.package.clone()).collect();
    let others = Share::split(files, &unchanged, |file| {
        packages
            .iter()
            .any(|name| !name.is_empty() && file.text().contains(name))
    });
    shares.extend(
        others
            .into_iter()
            .filter(|share| packages.contains(&share.package)),
    );
    Read {
        changed: Share::merge(shares),
        has_unread_files: !unchanged.is_empty(),
        is_empty,
    }
}
