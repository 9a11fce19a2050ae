//! Finds the bundle behind each entry of a catalog: in a folder, in the entry, or in a registry.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use semver::Version;

use super::candidate::{Candidate, Content};
use super::plan::{CatalogPart, OpenCatalog};
use super::run::Run;
use super::selection::{Change, Facts};
use super::standing::Standings;
use super::workers::isolated;
use crate::discover::Head;
use crate::kube::Image;
use crate::load::catalog::embedded;
use crate::load::image;
use crate::olm::catalog::{Catalog, Listing};
use crate::olm::graph::Graph;
use crate::operator::{Input, Operator};
use crate::outcome::{Failure, Role, UnitKind};
use crate::registry::{Archived, Location};
use crate::yaml::FilePool;

/// One package's part of a catalog, parsed.
pub struct ReadCatalog<'a> {
    pub part: &'a CatalogPart,
    pub catalog: Catalog<'a>,
    /// For each of its listings, the place of its bundle among the group's candidates.
    pub candidates: Vec<usize>,
}

/// A candidate that is not among the folders, and where to get it.
pub struct Order {
    pub candidate: usize,
    supplier: Supplier,
    /// Its image is worth a request: it is checked, or is the predecessor of one that is.
    is_worth_pulling: bool,
}

/// The entry that a bundle is taken from, by its indexes.
struct Supplier {
    catalog: usize,
    listing: usize,
}

/// The candidates that are in folders.
struct Folders<'a> {
    by_name: HashMap<&'a str, usize>,
    by_version: HashMap<Version, usize>,
    /// Those with no CSV to give their name, by the version that their folder is named for.
    nameless: HashMap<Version, usize>,
}

impl<'a> Folders<'a> {
    fn of(candidates: &[Candidate<'a>]) -> Self {
        let mut folders = Self {
            by_name: HashMap::new(),
            by_version: HashMap::new(),
            nameless: HashMap::new(),
        };
        for (at, candidate) in candidates.iter().enumerate() {
            if let Some(bundle) = candidate.operator().and_then(Operator::bundle) {
                folders.by_name.insert(bundle.name, at);
                if let Some(version) = &bundle.version {
                    folders.by_version.insert(version.clone(), at);
                }
            } else if let Some(version) = &candidate.stated_version {
                folders.nameless.insert(version.clone(), at);
            }
        }
        folders
    }

    /// A template has only the image, which the pipelines tag with the version.
    fn find(&self, listing: &Listing) -> Option<usize> {
        let found = match listing.name() {
            "" => listing
                .tagged_version()
                .and_then(|version| self.by_version.get(&version)),
            name => self.by_name.get(name),
        };
        found
            .or_else(|| self.nameless.get(&listing.version()?))
            .copied()
    }
}

impl Run<'_> {
    /// Links each listing to a candidate, and adds one for each bundle that no folder has.
    pub(super) fn link<'a>(
        &'a self,
        catalogs: &mut [ReadCatalog<'a>],
        candidates: &mut Vec<Candidate<'a>>,
    ) -> Vec<Order> {
        if catalogs.is_empty() {
            return Vec::new();
        }
        let folders = Folders::of(candidates);
        let folder_count = candidates.len();
        let mut orders: Vec<Order> = Vec::new();
        let mut order_by_source: HashMap<String, usize> = HashMap::new();
        for catalog_at in 0..catalogs.len() {
            let ReadCatalog { part, catalog, .. } = &catalogs[catalog_at];
            let mut linked = Vec::new();
            for (listing_at, listing) in catalog.listings.iter().enumerate() {
                let supplier = Supplier {
                    catalog: catalog_at,
                    listing: listing_at,
                };
                let at = if let Some(in_folder) = folders.find(listing) {
                    in_folder
                } else if let Some(&earlier) = order_by_source.get(&listing.source()) {
                    let order = &mut orders[earlier];
                    if richness(listing) > richness(order.listing(catalogs)) {
                        order.supplier = supplier;
                    }
                    order.candidate
                } else {
                    order_by_source.insert(listing.source(), orders.len());
                    orders.push(Order {
                        candidate: candidates.len(),
                        supplier,
                        is_worth_pulling: false,
                    });
                    candidates.push(self.listed_candidate(&part.catalog, listing));
                    candidates.len() - 1
                };
                // To check a catalog is to check the bundles that it lists.
                if part.catalog.is_in_target {
                    let change = change_of(part, listing, at < folder_count);
                    let candidate = &mut candidates[at];
                    candidate.is_in_target = true;
                    candidate.change = candidate.change.max(change);
                }
                linked.push(at);
            }
            catalogs[catalog_at].candidates = linked;
        }
        orders.retain(|order| candidates[order.candidate].is_in_target);
        self.choose_what_to_pull(catalogs, candidates, &mut orders);
        orders
    }

    fn listed_candidate<'a>(
        &'a self,
        catalog: &'a OpenCatalog,
        listing: &Listing<'a>,
    ) -> Candidate<'a> {
        Candidate {
            source: listing.source(),
            place: &catalog.place,
            kind: UnitKind::Bundle,
            setup: self.setup,
            is_in_target: false,
            is_named: false,
            change: Change::Unchanged,
            listed_as: Some(listing.name()),
            stated_version: listing.version(),
            content: Content::NotPulled,
        }
    }

    fn choose_what_to_pull(
        &self,
        catalogs: &[ReadCatalog],
        candidates: &[Candidate],
        orders: &mut [Order],
    ) {
        if orders.is_empty() {
            return;
        }
        let selection = &self.options.selection;
        let graphs = catalogs
            .iter()
            .map(|read| read.catalog.graph())
            .collect_vec();
        let is_graph_whole = catalogs.iter().all(|read| read.catalog.is_complete());
        let standings = if selection.asks_about_channels() && is_graph_whole {
            Standings::of(&graphs)
        } else {
            Standings::default()
        };
        let mut checked = HashSet::new();
        for read in catalogs {
            for &at in &read.candidates {
                let candidate = &candidates[at];
                let package = Some(read.catalog.name).filter(|name| !name.is_empty());
                let facts = Facts {
                    is_in_target: candidate.is_in_target,
                    package,
                    channels: standings.get(candidate.name()),
                    ..Facts::new(candidate.change)
                };
                if selection.role(facts) == Role::Checked {
                    checked.insert(at);
                }
            }
        }
        let names = checked.iter().map(|&at| candidates[at].name()).collect();
        let predecessors = predecessors(&graphs, &names);
        for order in orders {
            order.is_worth_pulling = checked.contains(&order.candidate)
                || predecessors.contains(candidates[order.candidate].name());
        }
    }

    /// From embedded objects, else from the image, else from the metadata. `None` when there is
    /// nothing to go on.
    pub(super) fn supply(
        &self,
        order: &Order,
        catalogs: &[ReadCatalog],
        pool: &FilePool,
    ) -> Option<Result<Input, Failure>> {
        let listing = order.listing(catalogs);
        if let Some(input) = embedded::objects(listing, pool) {
            return Some(Ok(input));
        }
        let reference = listing.image.text();
        let catalog = &catalogs[order.supplier.catalog].part.catalog;
        if order.is_worth_pulling
            && let Some(location) = self.locate(reference, catalog)
        {
            let pulled = isolated(|| {
                let store = location.open(self.registries)?;
                let head = if self.options.inspects_images {
                    Head::read(&*store)?
                } else {
                    Head::without_labels(&*store)?
                };
                image::bundle(&head, &*store, reference, pool)
            });
            return Some(pulled.map_err(|error| Failure::new(reference, error)));
        }
        embedded::metadata(listing).map(Ok)
    }

    /// In the catalog's own archive, else in its registry if that may be asked.
    fn locate(&self, reference: &str, catalog: &OpenCatalog) -> Option<Location> {
        if let Some(archive) = &catalog.archive
            && let Some(at) = archive.find(reference)
        {
            return Some(Location::Archive(Archived(archive.clone(), at)));
        }
        let may_pull = catalog.is_remote || self.options.pulls;
        if !may_pull || Image::fault(reference).is_some() {
            return None;
        }
        reference.parse().ok().map(Location::Registry)
    }
}

impl Order {
    fn listing<'c, 'a>(&self, catalogs: &'c [ReadCatalog<'a>]) -> &'c Listing<'a> {
        &catalogs[self.supplier.catalog].catalog.listings[self.supplier.listing]
    }
}

/// How much of its bundle an entry holds. Of several catalogs that list one, the richest supplies
/// it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Richness {
    has_objects: bool,
    has_metadata: bool,
}

fn richness(listing: &Listing) -> Richness {
    Richness {
        has_objects: listing.properties("olm.bundle.object").next().is_some(),
        has_metadata: listing.properties("olm.csv.metadata").next().is_some(),
    }
}

/// Rendering a catalog anew may change every entry, and changes no bundle that a folder holds.
fn change_of(part: &CatalogPart, listing: &Listing, is_in_folder: bool) -> Change {
    let Some(base) = &part.catalog.base else {
        return part.change;
    };
    let is_changed = if is_in_folder {
        base.is_new(listing)
    } else {
        base.is_edited(listing)
    };
    if is_changed {
        Change::Changed
    } else {
        Change::Unchanged
    }
}

/// The names that these bundles' entries name, or where they replace nothing, the next lower one.
fn predecessors<'a>(graphs: &[Graph<'a>], names: &HashSet<&str>) -> HashSet<&'a str> {
    let mut found = HashSet::new();
    for channel in graphs.iter().flat_map(|graph| &graph.channels) {
        for entry in &channel.entries {
            if !names.contains(entry.name.text()) {
                continue;
            }
            found.extend(entry.named());
            if entry.replaces.text().is_empty()
                && let Some(lower) = channel
                    .entries
                    .iter()
                    .rfind(|other| other.version < entry.version)
            {
                found.insert(lower.name.text());
            }
        }
    }
    found
}
