//! Reads one group's units, each once, and sorts them into packages.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use itertools::Itertools;

use super::candidate::{Candidate, Content};
use super::listed::ReadCatalog;
use super::plan::{CatalogPart, Group, Member};
use super::run::Run;
use super::workers::{Work, isolated};
use crate::discover::layout;
use crate::kube::PolicyRule;
use crate::olm::PackageFolder;
use crate::olm::catalog::{Catalog, CatalogInput};
use crate::operator::{Input, MissingVersion, Operator, PackagingFiles};
use crate::outcome::Failure;
use crate::system::disk;
use crate::yaml::FilePool;
use crate::{limits, load};

/// All that has been read of one package.
pub struct PackageParts<'a> {
    pub name: &'a str,
    /// The name is that of a repository's folder, whatever the bundles in it say.
    pub is_named_by_folder: bool,
    pub folder: Option<&'a PackageFolder>,
    pub candidates: Vec<&'a Candidate<'a>>,
    pub catalogs: Vec<Catalog<'a>>,
    /// One for each of `catalogs`.
    pub parts: Vec<&'a CatalogPart>,
    pub missing: Vec<MissingVersion<'a>>,
}

impl Run<'_> {
    /// Calls `visit` with each of the group's packages, in name order.
    pub(super) fn read_group(&self, group: &Group, mut visit: impl FnMut(PackageParts)) {
        let pool = FilePool::default();
        let loading = if group.members.iter().any(Member::is_remote) {
            Work::Waiting
        } else {
            Work::Computing
        };
        let inputs = self
            .workers
            .map(loading, &group.members, |member| self.load(member, &pool));
        let operators = self.workers.map(Work::Computing, &inputs, read_operator);
        let mut candidates = group
            .members
            .iter()
            .zip(&operators)
            .map(|(member, read)| Candidate::of_member(member, read.into()))
            .collect_vec();

        let unpacked = self.workers.map(Work::Computing, &group.parts, |part| {
            (part, unpack(part, group, &pool))
        });
        let catalogs = self
            .workers
            .map(Work::Computing, &unpacked, |(part, input)| {
                Catalog::read_all(input)
                    .into_iter()
                    .map(|catalog| ReadCatalog {
                        part,
                        catalog,
                        candidates: Vec::new(),
                    })
                    .collect_vec()
            });
        let mut catalogs = catalogs.into_iter().flatten().collect_vec();

        let orders = self.link(&mut catalogs, &mut candidates);
        let pulling = if self.options.pulls || group.is_remote() {
            Work::Waiting
        } else {
            Work::Computing
        };
        let supplied = self.workers.map(pulling, &orders, |order| {
            self.supply(order, &catalogs, &pool)
        });
        let listed = self.workers.map(Work::Computing, &supplied, |input| {
            input.as_ref().map(read_operator)
        });
        for (order, read) in orders.iter().zip(&listed) {
            candidates[order.candidate].content =
                read.as_ref().map_or(Content::NotPulled, Content::from);
        }

        let folder = group
            .folder
            .as_ref()
            .map(|folder| load::folder::package(&folder.path, &folder.removed, &pool));
        for package in sort_into_packages(&candidates, catalogs, folder.as_ref()) {
            visit(package);
        }
    }

    fn load(&self, member: &Member, pool: &FilePool) -> Result<Input, Failure> {
        let loaded = isolated(|| {
            let mut input = load::input(&member.unit, &member.setup.values, self.registries, pool)?;
            if let PackagingFiles::Bundle(files) = &mut input.packaging {
                files.edited.clone_from(&member.edited);
            }
            // Parse now, while the text is still in the processor's cache.
            for file in &input.manifests {
                file.problem();
            }
            Ok(input)
        });
        loaded.map_err(|error| Failure::new(&member.unit.source, error))
    }
}

pub fn read_operator(loaded: &Result<Input, Failure>) -> Result<Operator<'_>, Failure> {
    let input = loaded.as_ref().map_err(Failure::clone)?;
    let read = isolated(|| {
        let operator = Operator::read(input);
        let combinations = operator
            .written_rules()
            .map(PolicyRule::combinations)
            .fold(0, usize::saturating_add);
        ensure!(
            combinations <= limits::RULE_COMBINATIONS,
            "its RBAC rules are over the limit of {} combinations",
            limits::RULE_COMBINATIONS
        );
        Ok(operator)
    });
    read.map_err(|error| Failure::new(&input.source, error))
}

fn unpack(part: &CatalogPart, group: &Group, pool: &FilePool) -> CatalogInput {
    let mut labels = labels(part, group).into_iter().unique();
    CatalogInput {
        source: part.catalog.source.clone(),
        label: labels.next().unwrap_or_default(),
        other_labels: labels.collect(),
        package: part.share.package.clone(),
        files: part.share.unpack(pool),
        providers: part.catalog.providers.clone(),
    }
}

/// The label that goes into a catalog's fingerprints, then those that a baseline may have for it.
fn labels(part: &CatalogPart, group: &Group) -> Vec<String> {
    let Some(root) = &part.catalog.root else {
        return Vec::new();
    };
    let conventional = root.conventional_label();
    if root.template_of().is_some() || layout::operators_for_catalog(&root.path).is_some() {
        return Vec::from_iter(conventional);
    }
    // A folder's name counts only where nothing else tells a package's catalogs apart.
    let folder_name = disk::real_name(&root.path);
    let roots = group
        .parts
        .iter()
        .filter_map(|other| other.catalog.root.as_ref());
    let has_rival = roots
        .filter(|other| other.conventional_label().is_none())
        .count()
        > 1;
    let label = conventional.unwrap_or_else(|| {
        if has_rival {
            folder_name.clone()
        } else {
            String::new()
        }
    });
    vec![label, folder_name, String::new()]
}

/// A package's share of a group.
#[derive(Default)]
struct Shelf<'a> {
    candidates: BTreeSet<usize>,
    catalogs: Vec<ReadCatalog<'a>>,
}

fn sort_into_packages<'a>(
    candidates: &'a [Candidate<'a>],
    catalogs: Vec<ReadCatalog<'a>>,
    folder: Option<&'a PackageFolder>,
) -> Vec<PackageParts<'a>> {
    // The bundles in a repository's folder are one package, even where one of them misnames it.
    let folder_name = folder
        .filter(|folder| folder.is_in_repository())
        .map(|folder| folder.name.as_str());
    let mut shelves: BTreeMap<&str, Shelf> = BTreeMap::new();
    for mut read in catalogs {
        for (listing, &at) in read.catalog.listings.iter_mut().zip(&read.candidates) {
            listing.bundle = candidates[at].operator().and_then(Operator::bundle);
        }
        let shelf = shelves
            .entry(folder_name.unwrap_or_else(|| package_of(&read.catalog)))
            .or_default();
        shelf.candidates.extend(&read.candidates);
        shelf.catalogs.push(read);
    }
    let own_name = folder.map_or("", |folder| &folder.name);
    for (at, candidate) in candidates
        .iter()
        .enumerate()
        .filter(|(_, candidate)| candidate.listed_as.is_none())
    {
        let name = folder_name
            .or(candidate.operator().map(|operator| operator.package))
            .unwrap_or(own_name);
        shelves.entry(name).or_default().candidates.insert(at);
    }
    // A package whose last version is gone still has a folder to speak of.
    if shelves.is_empty() {
        shelves.entry(own_name).or_default();
    }
    shelves
        .into_iter()
        .map(|(name, shelf)| PackageParts {
            name,
            is_named_by_folder: folder_name.is_some(),
            folder,
            missing: missing_versions(candidates, &shelf.candidates, folder.is_some()),
            candidates: shelf.candidates.iter().map(|&at| &candidates[at]).collect(),
            parts: shelf.catalogs.iter().map(|read| read.part).collect(),
            catalogs: shelf
                .catalogs
                .into_iter()
                .map(|read| read.catalog)
                .collect(),
        })
        .collect()
}

/// A semver template names no package, so its bundles do.
fn package_of<'a>(catalog: &Catalog<'a>) -> &'a str {
    if !catalog.name.is_empty() {
        return catalog.name;
    }
    catalog
        .listings
        .iter()
        .find_map(|listing| listing.bundle)
        .map_or("", |bundle| bundle.package)
}

/// In a package's folder, a version that cannot say which package it is of may be of this one.
fn missing_versions<'a>(
    candidates: &[Candidate<'a>],
    own: &BTreeSet<usize>,
    is_in_folder: bool,
) -> Vec<MissingVersion<'a>> {
    let related = candidates.iter().enumerate().filter(|(at, candidate)| {
        own.contains(at)
            || (is_in_folder
                && candidate.listed_as.is_none()
                && candidate.certain_package().is_none())
    });
    related
        .filter_map(|(_, candidate)| candidate.as_missing())
        .collect()
}
