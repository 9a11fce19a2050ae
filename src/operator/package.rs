//! All the known versions of one operator, and which upgrades to which.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use itertools::Itertools;

use super::Lineage;
use super::inspection::Inspected;
use super::stretches::Stretches;
use crate::olm::catalog::Catalog;
use crate::olm::graph::{Edges, Entry, Graph};
use crate::olm::size::Sizes;
use crate::olm::{Bundle, PackageFolder, VersionRange};

pub struct Package<'a> {
    pub name: &'a str,
    pub folder: Option<&'a PackageFolder>,
    pub lineage: Lineage<'a>,
    pub catalogs: Vec<Catalog<'a>>,
    /// What the CSVs declare, then one for each catalog.
    pub graphs: Vec<Graph<'a>>,
    /// The sources of the bundles and templates that are read only as history.
    pub unjudged: HashSet<&'a str>,
    /// With `--inspect-images`.
    pub inspected: Option<Inspected>,
    pub sizes: Sizes,
    /// For each bundle's name, its entries: the graph, the channel and the place in that. Catalogs overrule CSVs.
    places: HashMap<&'a str, Vec<[usize; 3]>>,
    heads: HashSet<&'a str>,
    stretches: OnceLock<Stretches>,
}

/// A version that upgrades to the bundle at hand.
#[derive(Clone, Copy)]
pub struct Upgrade<'a> {
    pub from: &'a Bundle<'a>,
    /// The graph has this edge. Otherwise `from` is only the version before, or is in other channels.
    pub is_certain: bool,
    /// Only a `skipRange` leads from there.
    pub is_by_range: bool,
}

impl<'a> Package<'a> {
    pub fn new(
        name: &'a str,
        folder: Option<&'a PackageFolder>,
        bundles: Vec<&'a Bundle<'a>>,
        catalogs: Vec<Catalog<'a>>,
    ) -> Self {
        let lineage = Lineage::new(bundles);
        let is_listed_only =
            |bundle: &Bundle| !catalogs.is_empty() && bundle.input.folder_name.is_none();
        let own = lineage
            .bundles
            .iter()
            .copied()
            .filter(|bundle| !is_listed_only(bundle))
            .collect_vec();
        let graphs = [Graph::of_bundles(&own, edges(folder, &own))]
            .into_iter()
            .chain(catalogs.iter().map(Catalog::graph))
            .collect_vec();
        let (mut places, mut heads) = (HashMap::<_, Vec<[usize; 3]>>::new(), HashSet::new());
        for (number, graph) in graphs.iter().enumerate().rev() {
            for (index, channel) in graph.channels.iter().enumerate() {
                for (at, entry) in channel.entries.iter().enumerate() {
                    let known = places.entry(entry.name.text()).or_default();
                    if number > 0 || known.iter().all(|[graph, ..]| *graph == 0) {
                        known.push([number, index, at]);
                    }
                }
                if number > 0 || graphs.len() == 1 {
                    heads.extend(graph.heads(channel).iter().map(|head| head.name.text()));
                }
            }
        }
        Self {
            name,
            folder,
            lineage,
            catalogs,
            graphs,
            unjudged: HashSet::new(),
            inspected: None,
            sizes: Sizes::default(),
            places,
            heads,
            stretches: OnceLock::new(),
        }
    }

    /// Whether a `ci.yaml` says how the graph is built, so that a fault in it is proven.
    pub fn is_declared(&self) -> bool {
        self.folder.is_some_and(|folder| folder.ci.is_some())
    }

    pub fn is_judged(&self, bundle: &Bundle) -> bool {
        !self.unjudged.contains(bundle.input.source.as_str())
    }

    pub fn uses_fbc(&self) -> bool {
        self.folder.is_some_and(PackageFolder::uses_fbc)
    }

    pub fn is_head(&self, name: &str) -> bool {
        self.heads.contains(name)
    }

    pub fn is_in_catalog(&self, bundle: &Bundle) -> bool {
        self.places
            .get(bundle.name)
            .is_some_and(|places| places[0][0] > 0)
    }

    /// The entries for a bundle's name, each with its graph and with its channel up to and including it.
    fn entries(&self, name: &str) -> impl Iterator<Item = (&Graph<'a>, &[Entry<'a>])> {
        let places = self.places.get(name).into_iter().flatten();
        places.map(|&[graph, channel, at]| {
            (
                &self.graphs[graph],
                &self.graphs[graph].channels[channel].entries[..=at],
            )
        })
    }

    /// The one that a catalog's entry replaces, else the one below it in its channel, else as the CSVs say.
    pub fn predecessor(&self, bundle: &Bundle) -> Option<&'a Bundle<'a>> {
        let listed = || {
            self.entries(bundle.name)
                .filter(|(graph, _)| graph.catalog.is_some())
                .map(|(_, entries)| entries)
        };
        let earlier = |name: &str| self.lineage.named_before(name, bundle);
        let replaced = listed()
            .filter_map(|entries| earlier(entries.last()?.replaces.text()))
            .max_by_key(|other| &other.version);
        let below = || {
            listed()
                .filter_map(|entries| {
                    entries
                        .iter()
                        .rev()
                        .find_map(|entry| earlier(entry.name.text()))
                })
                .max_by_key(|other| &other.version)
        };
        replaced
            .or_else(below)
            .or_else(|| self.lineage.predecessor(bundle))
    }

    /// Each as its graph's place and its own.
    fn channels_of(&self, bundle: &Bundle) -> impl Iterator<Item = (usize, usize)> + use<'_, 'a> {
        self.places
            .get(bundle.name)
            .into_iter()
            .flatten()
            .map(|&[graph, channel, _]| (graph, channel))
    }

    fn covered_by(
        &self,
        range: &VersionRange,
        bundle: &Bundle,
    ) -> impl Iterator<Item = &'a Bundle<'a>> + use<'_, 'a> {
        let bundles = &self.lineage.bundles;
        let stretches = self.stretches.get_or_init(|| {
            Stretches::of(bundles, |bundle| self.channels_of(bundle).collect_vec())
        });
        stretches
            .representatives(bundles, self.lineage.count_before(bundle), range)
            .into_iter()
            .map(|at| bundles[at])
    }

    /// The earlier versions that upgrade to `bundle`, nearest first. Within a range, one stands for all that are like it.
    pub fn upgrades_to(&self, bundle: &'a Bundle<'a>) -> Vec<Upgrade<'a>> {
        let is_listed = self.is_in_catalog(bundle);
        let released = bundle
            .release_config()
            .into_iter()
            .flat_map(|config| config.get("catalog_templates").items());
        let released = released
            .filter(|_| self.uses_fbc() && !is_listed)
            .map(|edges| Entry::new(edges, None, edges))
            .collect_vec();
        let mut upgrades = Vec::new();
        let mut follow = |entry: &Entry, edges: Edges, is_certain: bool, below: &[Entry]| {
            let replaced = if edges == Edges::Semver {
                below.last().map(|entry| entry.name)
            } else {
                Some(entry.replaces)
            };
            let named = replaced
                .into_iter()
                .chain(entry.skips.items())
                .filter_map(|name| self.lineage.named_before(name.text(), bundle));
            upgrades.extend(named.map(|from| Upgrade {
                from,
                is_certain,
                is_by_range: false,
            }));
            let covered = entry
                .range
                .iter()
                .flat_map(|range| self.covered_by(range, bundle));
            let is_near = |from: &Bundle| {
                if is_listed {
                    self.channels_of(from)
                        .any(|theirs| self.channels_of(bundle).contains(&theirs))
                } else {
                    from.shares_channel(bundle)
                }
            };
            upgrades.extend(covered.map(|from| Upgrade {
                from,
                is_certain: is_certain && is_near(from),
                is_by_range: true,
            }));
        };
        released
            .iter()
            .for_each(|entry| follow(entry, Edges::Catalog, true, &[]));
        for (graph, entries) in self.entries(bundle.name) {
            let Some((entry, below)) = entries.split_last() else {
                continue;
            };
            follow(entry, graph.edges, is_listed || !self.uses_fbc(), below);
        }
        upgrades.sort_by_key(|upgrade| {
            (
                std::cmp::Reverse(&upgrade.from.version),
                !upgrade.is_certain,
                upgrade.is_by_range,
            )
        });
        upgrades.dedup_by(|next, kept| std::ptr::eq(next.from, kept.from));
        upgrades
    }
}

fn edges(folder: Option<&PackageFolder>, bundles: &[&Bundle]) -> Edges {
    let Some(folder) = folder.filter(|folder| !folder.uses_fbc()) else {
        return Edges::Partial;
    };
    let names_edges =
        |bundle: &&Bundle| bundle.spec("replaces").exists() || bundle.spec("skips").exists();
    match folder.ci() {
        Some(ci) if ci.get("updateGraph").text().starts_with("semver") => Edges::Semver,
        None if !bundles.iter().any(names_edges) => Edges::Semver,
        _ => Edges::Replaces,
    }
}
