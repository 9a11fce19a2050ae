//! Sorts the targets' bundles and catalogs into groups that are read together.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::catalog::{self, Share};
use super::folder::{self, BundleFolder};
use super::image::Head;
use super::{Origin, Reader};
use crate::discover::Discovery;
use crate::discover::changes::Changes;
use crate::discover::roots::{self, TEMPLATES};
use crate::discover::target::Target;
use crate::olm::{Form, PackageFolder, folder_version};
use crate::outcome::Failure;
use crate::registry::{Archive, Archived, Location};
use crate::system::disk::{self, real_name};
use crate::yaml::{File, FilePool, is_manifest_name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Judged,
    /// Read only as history for the judged ones.
    Sibling,
}

pub struct Entry {
    pub origin: Origin,
    pub part: Part,
}

/// Bundles that may be versions of one package, and that package's share of each catalog.
#[derive(Default)]
pub struct Group {
    pub entries: Vec<Entry>,
    pub shares: Vec<Share>,
    /// The package's name, where that is known before anything is read.
    pub name: Option<String>,
    /// Where the bundles lie, each in a folder named for its version.
    package: Option<PathBuf>,
    /// With `--since`: its `ci.yaml` has changed or versions are gone, which bears on all of its graph.
    pub is_reshaped: bool,
    removed: Vec<PathBuf>,
}

impl Group {
    pub fn package_folder(&self, pool: &FilePool) -> Option<PackageFolder> {
        self.package.as_deref().map(|path| PackageFolder {
            removed: self
                .removed
                .iter()
                .map(|path| File::new(path.display().to_string(), b""))
                .collect(),
            ..folder::package(path, pool)
        })
    }

    fn listed(&self) -> usize {
        self.shares
            .iter()
            .map(|share| share.images.len())
            .max()
            .unwrap_or(0)
    }

    pub fn size(&self) -> usize {
        self.entries.len().max(self.listed())
    }

    pub fn judged_count(&self) -> usize {
        self.entries
            .iter()
            .filter(|entry| entry.part == Part::Judged)
            .count()
            .max(self.listed())
    }

    pub fn is_remote(&self) -> bool {
        self.shares.iter().any(|share| share.origin.is_remote)
            || self.entries.iter().any(|entry| entry.origin.is_remote())
    }

    pub fn source(&self) -> String {
        self.entries
            .first()
            .map(|entry| entry.origin.source())
            .or(self.name.clone())
            .unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Plan {
    pub groups: Vec<Group>,
    pub failures: Vec<Failure>,
    /// Bundles on disk are grouped by their package folder; images share the key `None`.
    group_of: HashMap<Option<PathBuf>, usize>,
    seen: HashSet<(PathBuf, Vec<PathBuf>)>,
    /// The groups whose package folder lies outside the target, with that folder as typed.
    partial: Vec<(usize, PathBuf)>,
}

impl Plan {
    pub fn of(targets: &[String], since: Option<&str>, reader: &Reader) -> Self {
        let mut plan = Self::of_targets(targets, since, reader);
        plan.add_history();
        plan
    }

    /// With none of the other versions that lie beside them.
    pub fn of_targets(targets: &[String], since: Option<&str>, reader: &Reader) -> Self {
        let parsed = targets.par_iter().map(|typed| {
            let target = Target::parse(typed)?;
            let head = match &target {
                Target::Image(reference) => Some(Head::read(&reader.registries.open(reference)?)?),
                _ => None,
            };
            Ok((target, head))
        });
        let mut plan = Self::default();
        for (typed, parsed) in targets.iter().zip(parsed.collect::<Vec<Result<_>>>()) {
            let added = parsed.and_then(|parsed| match parsed {
                (Target::Image(reference), Some(head)) => {
                    plan.add_image(typed, Location::Registry(reference), head, reader)
                }
                (Target::Path(path), _) if Archive::is_at(&path) => plan.add_archive(&path, reader),
                (Target::Path(path), _) => match since {
                    Some(reference) => plan.add_changed(&path, &Changes::since(reference, &path)?),
                    None => plan.add_path(&path),
                },
                _ => {
                    plan.add(Some(typed.into()), Origin::Stdin);
                    Ok(())
                }
            });
            plan.failures.extend(
                added
                    .err()
                    .map(|error| Failure::new(Target::redacted(typed), error)),
            );
        }
        plan
    }

    /// All that the targets on disk hold, changed or not.
    pub fn of_paths(targets: &[String], reader: &Reader) -> Self {
        let paths = targets
            .iter()
            .filter(|typed| matches!(Target::parse(typed), Ok(Target::Path(_))));
        Self::of_targets(&paths.cloned().collect::<Vec<_>>(), None, reader)
    }

    pub fn judged(&self) -> impl Iterator<Item = &Entry> {
        self.groups
            .iter()
            .flat_map(|group| &group.entries)
            .filter(|entry| entry.part == Part::Judged)
    }

    fn add_path(&mut self, path: &Path) -> Result<()> {
        anyhow::ensure!(!disk::is_sqlite(path), catalog::SQLITE);
        let found = Discovery::of_target(path, None);
        if found.bundles.is_empty() && found.catalogs.is_empty() && found.failures.is_empty() {
            let manifests = found
                .charts
                .is_empty()
                .then(|| Origin::Manifests(path.into()));
            for origin in found.charts.into_iter().map(Origin::Chart).chain(manifests) {
                self.add(Some(origin.source().into()), origin);
            }
        }
        self.failures.extend(found.failures);
        let is_one_bundle = found.bundles.len() == 1;
        found
            .bundles
            .into_iter()
            .for_each(|bundle| self.add_folder(bundle, is_one_bundle));
        found
            .catalogs
            .iter()
            .for_each(|root| self.add_catalog(path, root, true, None));
        Ok(())
    }

    fn add_changed(&mut self, path: &Path, changes: &Changes) -> Result<()> {
        let found = Discovery::of_target(path, Some(changes));
        let removed = changes.removed_bundles();
        let configs = changes
            .files
            .keys()
            .filter(|file| ["ci.yaml", "ci.yml"].contains(&disk::name_of(file)));
        let reshaped = removed
            .iter()
            .chain(configs)
            .map(|path| disk::above(path))
            .filter(|package| {
                real_name(&disk::above(package)) == "operators"
                    || !Discovery::siblings(package).is_empty()
            });
        let reshaped: Vec<_> = reshaped.collect();
        if found.bundles.is_empty() && found.catalogs.is_empty() && reshaped.is_empty() {
            // Charts and plain manifests are checked whole, if at all.
            let is_touched = changes.touches(path)
                && (!found.charts.is_empty()
                    || changes
                        .files
                        .keys()
                        .any(|file| is_manifest_name(disk::name_of(file))));
            let is_plain = || {
                Some(Discovery::of_target(path, None))
                    .is_some_and(|all| all.bundles.is_empty() && all.catalogs.is_empty())
            };
            return if is_touched && is_plain() {
                self.add_path(path)
            } else {
                Ok(())
            };
        }
        self.failures.extend(found.failures);
        for bundle in found
            .bundles
            .into_iter()
            .filter(|bundle| changes.touches(&bundle.path))
        {
            self.add_folder(
                BundleFolder {
                    edited: changes.edits_of(&bundle.path),
                    ..bundle
                },
                true,
            );
        }
        for root in &found.catalogs {
            self.add_catalog(path, root, true, Some(changes.text_before(root)?));
        }
        for package in reshaped {
            let at = self.group(Some(canonical(&package)));
            let group = &mut self.groups[at];
            group.removed = removed
                .iter()
                .filter(|bundle| disk::above(bundle) == package)
                .cloned()
                .collect();
            (group.is_reshaped, group.package) = (true, Some(package.clone()));
            self.partial.push((at, package));
        }
        Ok(())
    }

    fn add_image(
        &mut self,
        source: &str,
        location: Location,
        head: Head,
        reader: &Reader,
    ) -> Result<()> {
        if !head.is_catalog() {
            self.add(
                None,
                Origin::Image {
                    source: source.into(),
                    location,
                    head: Arc::new(head),
                },
            );
            return Ok(());
        }
        let (folder, layers) = head.catalog(&*location.open(&reader.registries)?)?;
        let archive = if let Location::Archive(Archived(archive, _)) = location {
            Some(archive)
        } else {
            None
        };
        let origin = catalog::Origin {
            source: source.into(),
            label: String::new(),
            is_remote: archive.is_none(),
            archive,
            is_judged: true,
            before: None,
        };
        catalog::from_image(&folder, &layers, origin)?
            .into_iter()
            .for_each(|share| self.add_share(Path::new(source), None, share));
        Ok(())
    }

    /// Of several images, those that are neither bundles nor catalogs are what the bundles run.
    fn add_archive(&mut self, path: &Path, reader: &Reader) -> Result<()> {
        let archive = Arc::new(Archive::open(path)?);
        let is_alone = archive.images.len() == 1;
        let mut images = Vec::new();
        for (at, member) in archive.images.iter().enumerate() {
            let name = member
                .names
                .first()
                .cloned()
                .unwrap_or_else(|| (at + 1).to_string());
            let source = if is_alone {
                path.display().to_string()
            } else {
                format!("{}:{name}", path.display())
            };
            match Head::read(&Archived(archive.clone(), at)) {
                Ok(head) if is_alone || head.is_catalog() || head.is_labelled_as_bundle() => {
                    images.push((at, source, head))
                }
                Ok(_) => {}
                Err(error) => self.failures.push(Failure::new(source, error)),
            }
        }
        let (catalogs, bundles): (Vec<_>, Vec<_>) =
            images.into_iter().partition(|(.., head)| head.is_catalog());
        let mut add = |images: Vec<(usize, String, Head)>| {
            let shares = self.groups.iter().flat_map(|group| &group.shares);
            let listed: HashSet<_> = shares
                .flat_map(|share| &share.images)
                .filter_map(|image| archive.find(image))
                .collect();
            for (at, source, head) in images.into_iter().filter(|(at, ..)| !listed.contains(at)) {
                let added = self.add_image(
                    &source,
                    Location::Archive(Archived(archive.clone(), at)),
                    head,
                    reader,
                );
                self.failures
                    .extend(added.err().map(|error| Failure::new(source, error)));
            }
        };
        add(catalogs);
        add(bundles);
        Ok(())
    }

    /// A repository keeps `catalogs/v4.N/PACKAGE` and `operators/PACKAGE/catalog-templates` beside its bundle folders.
    fn add_catalog(&mut self, target: &Path, root: &Path, is_judged: bool, before: Option<String>) {
        if !self.seen.insert((canonical(root), vec![PathBuf::new()])) {
            return;
        }
        let (release, folder) = (roots::release_around(root), disk::above(root));
        let of_template = (real_name(&folder) == TEMPLATES).then(|| disk::above(&folder));
        let label = real_name(release.as_deref().unwrap_or(root));
        let label = if release.is_some() || of_template.is_some() || root != target {
            label
        } else {
            String::new()
        };
        let origin = catalog::Origin {
            source: root.display().to_string(),
            label,
            is_remote: false,
            archive: None,
            is_judged,
            before,
        };
        match catalog::from_disk(root, origin) {
            Ok(shares) => {
                for share in shares {
                    let in_repository = release
                        .as_ref()
                        .filter(|_| crate::kube::names::is_dns_label(&share.package));
                    let in_repository = in_repository.map(|release| {
                        disk::beneath(&disk::above(&disk::above(release)), "operators")
                            .join(&share.package)
                    });
                    self.add_share(
                        target,
                        of_template
                            .clone()
                            .or(in_repository)
                            .filter(|path| path.is_dir()),
                        share,
                    );
                }
            }
            Err(error) => self
                .failures
                .extend(is_judged.then(|| Failure::new(root.display(), error))),
        }
    }

    fn add_share(&mut self, target: &Path, package: Option<PathBuf>, share: Share) {
        let apart = || {
            PathBuf::from(format!(
                "{}\0{}",
                target.display(),
                if share.package.is_empty() {
                    &share.origin.source
                } else {
                    &share.package
                }
            ))
        };
        let group = self.group(Some(package.as_deref().map_or_else(apart, canonical)));
        if let Some(package) = package {
            self.groups[group]
                .package
                .get_or_insert_with(|| package.clone());
            self.partial.push((group, package));
        }
        self.groups[group].name = self.groups[group]
            .name
            .take()
            .or(Some(share.package.clone()).filter(|name| !name.is_empty()));
        self.groups[group].shares.push(share);
    }

    fn add_folder(&mut self, bundle: BundleFolder, is_whole_target: bool) {
        if !self.is_new(&bundle) {
            return;
        }
        let package = (bundle.form != Form::LoneCsv).then(|| bundle.package_folder());
        let is_versioned = folder_version(&real_name(&bundle.version_folder())).is_some();
        let group = self.add(package.as_deref().map(canonical), Origin::Folder(bundle));
        let Some(package) = package else { return };
        if real_name(&disk::above(&package)) == "operators" {
            self.groups[group].name = Some(real_name(&package));
        }
        if is_versioned || self.groups[group].name.is_some() {
            self.groups[group]
                .package
                .get_or_insert_with(|| package.clone());
        }
        self.partial
            .extend(is_whole_target.then_some((group, package)));
    }

    fn is_new(&mut self, bundle: &BundleFolder) -> bool {
        let others = bundle
            .other_csvs
            .iter()
            .map(|path| canonical(path))
            .collect();
        self.seen.insert((canonical(&bundle.path), others))
    }

    fn group(&mut self, key: Option<PathBuf>) -> usize {
        let group = *self.group_of.entry(key).or_insert(self.groups.len());
        self.groups
            .resize_with(self.groups.len().max(group + 1), Group::default);
        group
    }

    fn add(&mut self, key: Option<PathBuf>, origin: Origin) -> usize {
        let group = self.group(key);
        self.groups[group].entries.push(Entry {
            origin,
            part: Part::Judged,
        });
        group
    }

    /// Adds the other versions and the templates that lie beside a bundle that was named alone, or listed in a catalog.
    fn add_history(&mut self) {
        let mut done = HashSet::new();
        for (group, package) in std::mem::take(&mut self.partial)
            .into_iter()
            .filter(|(group, _)| done.insert(*group))
        {
            for sibling in Discovery::siblings(&package) {
                if self.is_new(&sibling) {
                    self.groups[group].entries.push(Entry {
                        origin: Origin::Folder(sibling),
                        part: Part::Sibling,
                    });
                }
            }
            if self.groups[group].shares.is_empty() {
                let templates = disk::Listing::of(&package.join(TEMPLATES))
                    .unwrap_or_default()
                    .files;
                templates
                    .iter()
                    .for_each(|template| self.add_catalog(&package, template, false, None));
            }
        }
    }
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
