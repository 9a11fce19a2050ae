//! All the known versions of one operator, and the graphs that they are in.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use itertools::Itertools;
use semver::Version;

use super::inspection::Inspected;
use super::stretches::Stretches;
use super::{Lineage, Operator};
use crate::kube::schema;
use crate::olm::catalog::Catalog;
use crate::olm::graph::{Edges, Entry, Graph};
use crate::olm::size::Sizes;
use crate::olm::{Bundle, PackageFolder};

pub struct Package<'a> {
    pub name: &'a str,
    pub folder: Option<&'a PackageFolder>,
    pub lineage: Lineage<'a>,
    pub catalogs: Vec<Catalog<'a>>,
    /// What the CSVs declare.
    pub csv_graph: Graph<'a>,
    /// One for each of `catalogs`.
    pub catalog_graphs: Vec<Graph<'a>>,
    pub missing: Vec<MissingVersion<'a>>,
    /// The sources of the bundles that the scan checks. The rest are history.
    pub checked: HashSet<&'a str>,
    /// With `--inspect-images`.
    pub inspected: Option<Inspected>,
    pub sizes: Sizes,
    pub schemas: schema::Validator,
    /// For a bundle's name, its entries in the catalogs, or if they have none, among the CSVs.
    positions: HashMap<&'a str, Vec<Position>>,
    heads: HashSet<&'a str>,
    pub(super) stretches: OnceLock<Stretches>,
}

/// A version that is known to exist, and that rules cannot see all of.
pub struct MissingVersion<'a> {
    pub name: Option<&'a str>,
    pub version: Option<Version>,
    pub absence: Absence,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    /// Some or all of its files could not be read.
    Unreadable,
    /// A catalog lists it, and its image was not pulled.
    NotPulled,
    /// Only the part of its CSV that a catalog keeps is at hand.
    OnlyListing,
}

/// A channel of one of the package's graphs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ChannelId {
    /// Its graph's place in `catalog_graphs`; `None` for that of the CSVs.
    catalog: Option<usize>,
    channel: usize,
}

#[derive(Clone, Copy)]
struct Position {
    channel: ChannelId,
    entry: usize,
}

/// A bundle's entry in one channel.
pub(super) struct Placement<'p, 'a> {
    pub graph: &'p Graph<'a>,
    pub entry: &'p Entry<'a>,
    /// The channel's lower versions, lowest first.
    pub below: &'p [Entry<'a>],
}

impl<'a> Package<'a> {
    pub fn new(
        name: &'a str,
        folder: Option<&'a PackageFolder>,
        operators: Vec<&'a Operator<'a>>,
        catalogs: Vec<Catalog<'a>>,
    ) -> Self {
        let lineage = Lineage::new(operators);
        // The edges in the CSV of a bundle that only a catalog supplies count for nothing.
        let declaring = lineage
            .bundles()
            .filter(|bundle| catalogs.is_empty() || bundle.files.folder_name.is_some())
            .collect_vec();
        let mut package = Self {
            name,
            folder,
            lineage,
            csv_graph: Graph::of_bundles(&declaring, edges(folder, &declaring)),
            catalog_graphs: catalogs.iter().map(Catalog::graph).collect(),
            catalogs,
            missing: Vec::new(),
            checked: HashSet::new(),
            inspected: None,
            sizes: Sizes::default(),
            schemas: schema::Validator::default(),
            positions: HashMap::new(),
            heads: HashSet::new(),
            stretches: OnceLock::new(),
        };
        package.positions = package.find_positions();
        package.heads = package.find_heads();
        package
    }

    fn find_positions(&self) -> HashMap<&'a str, Vec<Position>> {
        let mut positions: HashMap<_, Vec<Position>> = HashMap::new();
        // The newest catalog comes first, and the CSVs last.
        for catalog in (0..self.catalog_graphs.len()).rev().map(Some).chain([None]) {
            for (channel, listed) in self.graph(catalog).channels.iter().enumerate() {
                for (at, entry) in listed.entries.iter().enumerate() {
                    let known = positions.entry(entry.name.text()).or_default();
                    let is_overruled = catalog.is_none()
                        && known
                            .iter()
                            .any(|position| position.channel.catalog.is_some());
                    if !is_overruled {
                        known.push(Position {
                            channel: ChannelId { catalog, channel },
                            entry: at,
                        });
                    }
                }
            }
        }
        positions
    }

    fn find_heads(&self) -> HashSet<&'a str> {
        let mut heads = HashSet::new();
        for graph in self.published_graphs() {
            for channel in &graph.channels {
                heads.extend(graph.offered(channel).iter().map(|head| head.name.text()));
            }
        }
        heads
    }

    fn graph(&self, catalog: Option<usize>) -> &Graph<'a> {
        catalog.map_or(&self.csv_graph, |at| &self.catalog_graphs[at])
    }

    /// That of the CSVs, then each catalog's.
    pub fn graphs(&self) -> impl Iterator<Item = &Graph<'a>> {
        std::iter::once(&self.csv_graph).chain(&self.catalog_graphs)
    }

    /// The graphs that clusters follow: the catalogs', or without any, that of the CSVs.
    pub fn published_graphs(&self) -> &[Graph<'a>] {
        if self.catalog_graphs.is_empty() {
            std::slice::from_ref(&self.csv_graph)
        } else {
            &self.catalog_graphs
        }
    }

    /// Whether a `ci.yaml` says how the graph is built, so that a fault in it is proven.
    pub fn is_declared(&self) -> bool {
        self.folder.is_some_and(|folder| folder.ci.is_some())
    }

    /// Whether a version that no edge leads to is known to have none. A template may yet get one.
    pub fn knows_every_edge(&self) -> bool {
        let has_rendered_catalog = self.catalogs.iter().any(|one| one.template.is_none());
        self.csv_graph.edges != Edges::Partial || has_rendered_catalog
    }

    pub fn is_checked(&self, bundle: &Bundle) -> bool {
        self.checked.contains(bundle.source)
    }

    pub fn uses_fbc(&self) -> bool {
        self.folder.is_some_and(PackageFolder::uses_fbc)
    }

    pub fn is_head(&self, name: &str) -> bool {
        self.heads.contains(name)
    }

    pub fn is_in_catalog(&self, name: &str) -> bool {
        self.channels_of(name)
            .any(|channel| channel.catalog.is_some())
    }

    /// Whether only catalogs that write their edges down list the bundle, and no semver template.
    pub fn has_written_entry(&self, name: &str) -> bool {
        let mut placements = self.placements(name);
        self.is_in_catalog(name) && placements.all(|one| one.graph.edges == Edges::Catalog)
    }

    /// The operator that one of the package's bundles installs.
    pub fn operator_of(&self, bundle: &Bundle) -> Option<&'a Operator<'a>> {
        let from = self.lineage.count_before(bundle.rank());
        self.lineage.operators[from..]
            .iter()
            .copied()
            .find(|operator| operator.input.source == bundle.source)
    }

    pub(super) fn channels_of(&self, name: &str) -> impl Iterator<Item = ChannelId> + use<'_, 'a> {
        self.positions
            .get(name)
            .into_iter()
            .flatten()
            .map(|position| position.channel)
    }

    pub(super) fn placements(
        &self,
        name: &str,
    ) -> impl Iterator<Item = Placement<'_, 'a>> + use<'_, 'a> {
        self.positions
            .get(name)
            .into_iter()
            .flatten()
            .map(|position| {
                let graph = self.graph(position.channel.catalog);
                let entries = &graph.channels[position.channel.channel].entries;
                Placement {
                    graph,
                    entry: &entries[position.entry],
                    below: &entries[..position.entry],
                }
            })
    }
}

/// How the pipelines build a catalog from the package's folders.
fn edges(folder: Option<&PackageFolder>, bundles: &[&Bundle]) -> Edges {
    let Some(folder) = folder.filter(|folder| !folder.uses_fbc()) else {
        return Edges::Partial;
    };
    let is_by_semver = match folder.ci_config() {
        Some(ci) => ci.update_graph().text().starts_with("semver"),
        // With nothing to go by, CSVs that name no edges cannot be meant for replaces mode.
        None => !bundles
            .iter()
            .any(|bundle| bundle.csv.replaces().exists() || bundle.csv.skips().exists()),
    };
    if is_by_semver {
        Edges::Semver
    } else {
        Edges::Replaces
    }
}
