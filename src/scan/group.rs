//! Reads one group's bundles and catalogs, and sorts them into packages.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use itertools::Itertools;

use super::{Run, load, read};
use crate::kube::Image;
use crate::load::catalog::{self, embedded};
use crate::load::{Group, Origin, Part};
use crate::olm::catalog::{Catalog, Listing};
use crate::operator::{Input, Operator, Package};
use crate::outcome::{Failure, Report};
use crate::registry::{Archived, Location};
use crate::yaml::FilePool;

const NOT_AT_HAND: &str = "the catalog only names the bundle's image; --pull reads it";

/// A bundle that catalogs list, and that is not among the group's folders.
struct Wanted<'c> {
    listing: &'c Listing<'c>,
    origin: &'c catalog::Origin,
    part: Part,
}

impl Run<'_> {
    pub(super) fn check_group(&self, group: &Group) -> Report {
        let (pool, mut report) = (FilePool::default(), Report::default());
        let is_remote = group.entries.iter().any(|entry| entry.origin.is_remote());
        let loaded = self.map_on(is_remote, &group.entries, |entry| {
            load(&entry.origin, &pool, self.reader)
        });
        let mut members = self.members(
            group.entries.iter().map(|entry| entry.part).zip(&loaded),
            &mut report,
        );
        let in_folders = members.len();

        let shares = self.in_parallel(&group.shares, |share| (&*share.origin, share.unpack(&pool)));
        let catalogs = self.in_parallel(&shares, |(origin, input)| {
            Catalog::read_all(input)
                .into_iter()
                .map(|catalog| (*origin, catalog))
                .collect_vec()
        });
        let catalogs = catalogs.into_iter().flatten().collect_vec();
        let (wanted, links) = self.link(&catalogs, &mut members);
        let supplied = self.map_on(self.scan.pulls || group.is_remote(), &wanted, |wanted| {
            self.supply(wanted, &pool)
        });
        for (wanted, supplied) in wanted.iter().zip(&supplied) {
            match supplied {
                Some(loaded) => members.extend(self.members([(wanted.part, loaded)], &mut report)),
                None => {
                    members.push(None);
                    *report.skipped.entry(("*", NOT_AT_HAND.into())).or_default() +=
                        usize::from(wanted.part == Part::Judged);
                }
            }
        }
        report.skipped.retain(|_, count| *count > 0);
        drop(wanted);
        let bundles = self.in_parallel(&members, |member| {
            member.map(|(part, input)| (part, read(input)))
        });
        let bundles = bundles.into_iter().map(|member| {
            let (part, bundle) = member?;
            bundle
                .map_err(|failure| {
                    report
                        .failures
                        .extend((part == Part::Judged).then_some(failure))
                })
                .ok()
                .map(|bundle| (part, bundle))
        });
        let bundles = bundles.collect_vec();

        let folder = group.package_folder(&pool);
        // The bundles in a repository's folder are one package, even where one of them misnames it.
        let shared_name = folder
            .as_ref()
            .filter(|folder| folder.is_in_repository())
            .map(|folder| folder.name.as_str());
        let mut packages: BTreeMap<_, (BTreeMap<usize, _>, Vec<_>)> = BTreeMap::new();
        let mut unjudged = Vec::new();
        for ((origin, mut catalog), links) in catalogs.into_iter().zip(links) {
            let linked = links
                .into_iter()
                .map(|at| Some((at?, bundles[at?].as_ref()?)))
                .collect_vec();
            catalog
                .listings
                .iter_mut()
                .zip(&linked)
                .for_each(|(listing, link)| {
                    listing.bundle = link.and_then(|(_, (_, bundle))| bundle.bundle())
                });
            let own_name = Some(catalog.name)
                .filter(|name| !name.is_empty())
                .or(catalog
                    .listings
                    .iter()
                    .find_map(|listing| Some(listing.bundle?.package)));
            let (members, catalogs) = packages
                .entry(shared_name.or(own_name).unwrap_or(""))
                .or_default();
            members.extend(linked.into_iter().flatten());
            unjudged.extend((!origin.is_judged).then_some(origin.source.as_str()));
            catalogs.push(catalog);
        }
        for (at, member) in bundles[..in_folders]
            .iter()
            .enumerate()
            .filter_map(|(at, member)| Some((at, member.as_ref()?)))
        {
            packages
                .entry(shared_name.unwrap_or(member.1.package))
                .or_default()
                .0
                .insert(at, member);
        }
        if let Some(folder) = folder
            .as_ref()
            .filter(|_| group.is_reshaped && packages.is_empty())
        {
            packages.entry(&folder.name).or_default();
        }
        for (name, (members, catalogs)) in packages
            .into_iter()
            .filter(|(name, _)| self.scan.selection.has_package(name))
        {
            let named = self
                .previous
                .iter()
                .filter(|bundle| self.is_single || bundle.package == name)
                .collect_vec();
            let is_new = |bundle: &&Operator| {
                !members
                    .values()
                    .any(|(_, member)| member.name == bundle.name && !member.lacks_csv())
            };
            let (judged, history): (Vec<_>, Vec<_>) =
                members.values().partition_map(|(part, bundle)| match part {
                    Part::Judged => itertools::Either::Left(bundle),
                    Part::Sibling => itertools::Either::Right(bundle),
                });
            let history = history
                .into_iter()
                .chain(named.iter().copied().filter(is_new))
                .collect_vec();
            let package = Package::new(
                name,
                folder.as_ref(),
                [&judged[..], &history].concat(),
                catalogs,
            );
            let mut unjudged: std::collections::HashSet<&str> = history
                .iter()
                .map(|bundle| bundle.input.source.as_str())
                .chain(unjudged.iter().copied())
                .collect();
            unjudged.retain(|source| !judged.iter().any(|bundle| bundle.input.source == *source));
            let previous = named
                .first()
                .copied()
                .filter(|_| named.len() == 1 && judged.len() == 1);
            report.append(self.check_package(
                package,
                unjudged,
                judged,
                previous,
                group.is_reshaped,
            ));
        }
        report
    }

    /// A sibling on disk that cannot be read is another run's concern. An image that could not be pulled is this one's.
    fn members<'i>(
        &self,
        loaded: impl IntoIterator<Item = (Part, &'i Result<Input, Failure>)>,
        report: &mut Report,
    ) -> Vec<Option<(Part, &'i Input)>> {
        let members = loaded.into_iter().map(|(part, loaded)| {
            let is_reported = |failure: &&Failure| {
                part == Part::Judged || !std::path::Path::new(&failure.source).exists()
            };
            report
                .failures
                .extend(loaded.as_ref().err().filter(is_reported).cloned());
            self.scan
                .progress
                .inc((part == Part::Judged && loaded.is_err()).into());
            Some((part, loaded.as_ref().ok()?))
        });
        members.collect()
    }

    /// For each catalog's listings, the place of its bundle: among the folders, or after them among those still wanted.
    fn link<'c>(
        &self,
        catalogs: &'c [(&'c catalog::Origin, Catalog<'c>)],
        folders: &mut [Option<(Part, &Input)>],
    ) -> (Vec<Wanted<'c>>, Vec<Vec<Option<usize>>>) {
        let present = folders
            .iter()
            .enumerate()
            .filter(|_| !catalogs.is_empty())
            .filter_map(|(at, member)| Some((at, (*member)?.1)))
            .collect_vec();
        let present = self.in_parallel(&present, |&(at, input)| (at, Operator::read(input)));
        let by_name: HashMap<_, _> = present
            .iter()
            .filter(|(_, bundle)| !bundle.lacks_csv())
            .map(|(at, bundle)| (bundle.name, *at))
            .collect();
        let by_version: HashMap<_, _> = present
            .iter()
            .filter_map(|(at, bundle)| Some((bundle.version.clone()?, *at)))
            .collect();
        let (mut wanted, mut place_of) = (Vec::<Wanted>::new(), HashMap::new());
        let mut links = Vec::new();
        for (origin, catalog) in catalogs {
            let is_new = |listing: &Listing| {
                origin.before.as_ref().is_none_or(|text| {
                    !mentions(text, listing.image.non_empty().unwrap_or(listing.name()))
                })
            };
            let is_named_new = |name: &str| {
                origin.before.is_none()
                    || catalog
                        .listings
                        .iter()
                        .any(|listing| listing.name() == name && is_new(listing))
            };
            let is_narrowed = self.scan.selection.narrows_bundles() || origin.before.is_some();
            let narrowed =
                is_narrowed.then(|| self.scan.selection.names_in(&catalog.graph(), is_named_new));
            let places = catalog.listings.iter().map(|listing| {
                let name = listing.name();
                let narrowed = narrowed.as_ref().filter(|_| !name.is_empty());
                let is_judged = origin.is_judged
                    && is_new(listing)
                    && narrowed.is_none_or(|(judged, _)| judged.contains(name));
                let folder = by_name.get(name).or_else(|| {
                    by_version.get(&listing.tagged_version().filter(|_| name.is_empty())?)
                });
                if let Some(&at) = folder {
                    folders[at]
                        .iter_mut()
                        .filter(|_| is_judged)
                        .for_each(|(part, _)| *part = Part::Judged);
                    return Some(at);
                }
                if !is_judged
                    && narrowed
                        .is_none_or(|(_, earlier)| !origin.is_judged || !earlier.contains(name))
                {
                    return None;
                }
                let at = *place_of.entry(listing.source()).or_insert(wanted.len());
                wanted.extend((at == wanted.len()).then_some(Wanted {
                    listing,
                    origin,
                    part: Part::Sibling,
                }));
                // Of several catalogs that list it, one may hold more of it than another.
                let richness = |listing: &Listing| {
                    ["olm.bundle.object", "olm.csv.metadata"]
                        .map(|kind| listing.properties(kind).next().is_some())
                };
                if richness(listing) > richness(wanted[at].listing) {
                    wanted[at].listing = listing;
                }
                if is_judged {
                    wanted[at].part = Part::Judged;
                }
                Some(folders.len() + at)
            });
            links.push(places.collect());
        }
        (wanted, links)
    }

    /// From embedded objects, else from the image, else from the metadata. `None` when there is nothing to go on.
    fn supply(
        &self,
        &Wanted {
            listing, origin, ..
        }: &Wanted,
        pool: &FilePool,
    ) -> Option<Result<Input, Failure>> {
        let image = listing.image.text();
        let archived = origin.archive.as_ref().and_then(|archive| {
            Some(Location::Archive(Archived(
                archive.clone(),
                archive.find(image)?,
            )))
        });
        let may_pull = (origin.is_remote || self.scan.pulls) && Image::fault(image).is_none();
        let location =
            archived.or_else(|| Some(Location::Registry(image.parse().ok().filter(|_| may_pull)?)));
        let pulled = || {
            location.map(|location| {
                load(
                    &Origin::Listed {
                        source: image.to_owned(),
                        location,
                        reads_labels: self.scan.inspects_images,
                    },
                    pool,
                    self.reader,
                )
            })
        };
        embedded::objects(listing, pool)
            .map(Ok)
            .or_else(pulled)
            .or_else(|| embedded::metadata(listing).map(Ok))
    }
}

/// `bundle:1.0.1` is not mentioned by `bundle:1.0.10`.
fn mentions(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        !text[at + name.len()..].starts_with(|c: char| c.is_alphanumeric() || "-._".contains(c))
    })
}
