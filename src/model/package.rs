//! All the known versions of one operator, and which upgrades to which.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::graph::{Edges, Entry, Graph};
use super::{Bundle, Lineage, PackageFolder};

pub struct Package<'a> {
    pub name: &'a str,
    pub folder: Option<&'a PackageFolder>,
    pub lineage: Lineage<'a>,
    /// What the CSVs declare.
    pub graph: Graph<'a>,
    /// The sources of the bundles that are read only as history.
    pub unjudged: HashSet<&'a str>,
    /// For each bundle's name, its channel and place in `graph`.
    places: HashMap<&'a str, Vec<(usize, usize)>>,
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
        judged: &[&'a Bundle<'a>],
        others: &[&'a Bundle<'a>],
    ) -> Self {
        let lineage = Lineage::new([judged, others].concat());
        let unjudged = others.iter().map(|bundle| bundle.input.source.as_str()).collect();
        let graph = Graph::of_bundles(&lineage.bundles, edges(folder, &lineage));
        let places = graph.channels.iter().enumerate().flat_map(|(channel, members)| {
            members.entries.iter().enumerate().map(move |(at, entry)| (entry.name.text(), (channel, at)))
        });
        Self { name, folder, places: places.into_group_map(), lineage, graph, unjudged }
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

    pub fn graphs(&self) -> impl Iterator<Item = &Graph<'a>> {
        std::iter::once(&self.graph)
    }

    /// The earlier versions that upgrade to `bundle`, nearest first.
    pub fn upgrades_to(&self, bundle: &'a Bundle<'a>) -> Vec<Upgrade<'a>> {
        let released = bundle.release_config().into_iter().flat_map(|config| config.get("catalog_templates").items());
        let released = released.filter(|_| self.uses_fbc()).map(|edges| (Entry::new(edges, None, edges), true));
        let mut upgrades = Vec::new();
        for (entry, is_certain) in released.chain([(Entry::of_bundle(bundle), !self.uses_fbc())]) {
            let is_unused = |name: &&str| self.graph.edges == Edges::Semver && *name == entry.replaces.text();
            let named = entry
                .named()
                .filter(|name| !is_unused(name))
                .filter_map(|name| self.lineage.named_before(name, bundle));
            upgrades.extend(named.map(|from| Upgrade { from, is_certain, is_by_range: false }));
            if entry.range.is_some() {
                let covered = self.lineage.before(bundle).filter(|other| entry.covers(&other.version));
                upgrades.extend(covered.map(|from| Upgrade {
                    from,
                    is_certain: is_certain && from.shares_channel(bundle),
                    is_by_range: true,
                }));
            }
        }
        if self.graph.edges == Edges::Semver {
            let places = self.places.get(bundle.name).into_iter().flatten();
            let below =
                places.filter_map(|&(channel, at)| self.graph.channels[channel].entries[at.checked_sub(1)?].bundle);
            upgrades.extend(below.map(|from| Upgrade { from, is_certain: true, is_by_range: false }));
        }
        upgrades.retain(|upgrade| upgrade.from.version < bundle.version);
        upgrades.sort_by_key(|upgrade| {
            (std::cmp::Reverse(&upgrade.from.version), !upgrade.is_certain, upgrade.is_by_range)
        });
        upgrades.dedup_by(|next, kept| std::ptr::eq(next.from, kept.from));
        upgrades
    }
}

fn edges(folder: Option<&PackageFolder>, lineage: &Lineage) -> Edges {
    let Some(folder) = folder.filter(|folder| !folder.uses_fbc()) else { return Edges::Partial };
    let names_edges = |bundle: &&Bundle| bundle.spec("replaces").exists() || bundle.spec("skips").exists();
    match folder.ci() {
        Some(ci) if ci.get("updateGraph").text().starts_with("semver") => Edges::Semver,
        None if !lineage.bundles.iter().any(names_edges) => Edges::Semver,
        _ => Edges::Replaces,
    }
}
