//! Channels, and the edges along which their entries upgrade.

use std::collections::{BTreeMap, HashMap, HashSet};

use semver::Version;

use super::catalog::CatalogInput;
use super::{Bundle, VersionRange};
use crate::yaml::Node;

#[derive(Clone)]
pub struct Entry<'a> {
    pub name: Node<'a>,
    pub version: Option<Version>,
    pub replaces: Node<'a>,
    pub skips: Node<'a>,
    pub skip_range: Node<'a>,
    /// `skip_range`, if it parses.
    pub range: Option<VersionRange>,
    /// The bundle whose CSV declares these edges; `None` in a catalog.
    pub bundle: Option<&'a Bundle<'a>>,
}

impl<'a> Entry<'a> {
    /// From a map with `replaces`, `skips` and `skipRange`.
    pub fn new(name: Node<'a>, version: Option<Version>, edges: Node<'a>) -> Self {
        Self::with_range(name, version, edges, edges.get("skipRange"))
    }

    fn with_range(
        name: Node<'a>,
        version: Option<Version>,
        edges: Node<'a>,
        skip_range: Node<'a>,
    ) -> Self {
        let range = skip_range
            .non_empty()
            .and_then(|text| VersionRange::parse(text).ok());
        Self {
            name,
            version,
            replaces: edges.get("replaces"),
            skips: edges.get("skips"),
            skip_range,
            range,
            bundle: None,
        }
    }

    pub fn of_bundle(bundle: &'a Bundle<'a>) -> Self {
        let (name, range) = (bundle.name_node, bundle.csv.skip_range());
        Self {
            bundle: Some(bundle),
            ..Self::with_range(
                name,
                bundle.version.clone(),
                bundle.csv.root.get("spec"),
                range,
            )
        }
    }

    /// The edges that the pipeline will give a bundle in each template that its release config names.
    pub fn of_release_config(bundle: &'a Bundle<'a>) -> Vec<Self> {
        let Some(config) = bundle.release_config() else {
            return Vec::new();
        };
        config
            .get("catalog_templates")
            .items()
            .map(|edges| Self {
                bundle: Some(bundle),
                ..Self::new(edges, None, edges)
            })
            .collect()
    }

    /// The names in `replaces` and `skips`.
    pub fn named(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.replaces
            .non_empty()
            .into_iter()
            .chain(self.skips.texts())
    }

    pub fn covers(&self, version: &Option<Version>) -> bool {
        self.range
            .as_ref()
            .zip(version.as_ref())
            .is_some_and(|(range, version)| range.contains(version))
    }
}

pub struct Channel<'a> {
    pub name: &'a str,
    /// Lowest version first.
    pub entries: Vec<Entry<'a>>,
}

/// Where a graph's edges come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edges {
    /// The CSVs.
    Replaces,
    /// Version order within each channel.
    Semver,
    /// A file-based catalog's channels.
    Catalog,
    /// The CSVs, of which some may not be here, or which a catalog overrules.
    Partial,
}

pub struct Graph<'a> {
    pub edges: Edges,
    /// The catalog that it is written in, if any.
    pub catalog: Option<&'a CatalogInput>,
    pub channels: Vec<Channel<'a>>,
}

impl<'a> Graph<'a> {
    /// `bundles` is in version order.
    pub fn of_bundles(bundles: &[&'a Bundle<'a>], edges: Edges) -> Self {
        let mut channels: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for bundle in bundles {
            let entry = Entry::of_bundle(bundle);
            let names: HashSet<_> = bundle
                .channels()
                .chain(bundle.channels().next().is_none().then_some(""))
                .collect();
            names
                .into_iter()
                .for_each(|name| channels.entry(name).or_default().push(entry.clone()));
        }
        Self {
            edges,
            catalog: None,
            channels: channels
                .into_iter()
                .map(|(name, entries)| Channel { name, entries })
                .collect(),
        }
    }

    /// Each place where edges are written: a CSV comes once, however many channels it is in.
    pub fn declarations(&self) -> impl Iterator<Item = (&Channel<'a>, &Entry<'a>)> {
        let mut seen = HashSet::new();
        let entries = self
            .channels
            .iter()
            .flat_map(|channel| channel.entries.iter().map(move |entry| (channel, entry)));
        entries
            .filter(move |(_, entry)| entry.bundle.is_none_or(|bundle| seen.insert(bundle.source)))
    }

    pub fn by_name(&self) -> HashMap<&'a str, &Entry<'a>> {
        self.declarations()
            .map(|(_, entry)| (entry.name.text(), entry))
            .collect()
    }

    /// The entries that nothing in the channel upgrades from, lowest first.
    pub fn heads<'g>(&'g self, channel: &'g Channel<'a>) -> Vec<&'g Entry<'a>> {
        if matches!(self.edges, Edges::Semver | Edges::Partial) {
            return channel.entries.last().into_iter().collect();
        }
        let mut named: HashSet<_> = channel.entries.iter().flat_map(Entry::named).collect();
        if self.edges == Edges::Replaces {
            // A channel that is built from CSVs takes in all that its members replace, whichever channel that names.
            let all = self.by_name();
            let mut pending: Vec<_> = channel
                .entries
                .iter()
                .map(|entry| entry.replaces.text())
                .collect();
            let mut followed = HashSet::new();
            while let Some(name) = pending.pop() {
                if let Some(entry) = all.get(name).filter(|_| followed.insert(name)) {
                    named.extend(entry.named());
                    pending.push(entry.replaces.text());
                }
            }
        }
        let is_in_range = |at: usize| {
            self.edges == Edges::Replaces
                && channel.entries[at + 1..]
                    .iter()
                    .any(|later| later.covers(&channel.entries[at].version))
        };
        let entries = channel.entries.iter().enumerate();
        entries
            .filter(|&(at, entry)| !named.contains(entry.name.text()) && !is_in_range(at))
            .map(|(_, entry)| entry)
            .collect()
    }

    /// Each ring of `replaces` and `skips`, as the entries along it.
    pub fn cycles<'g>(&'g self, channel: &'g Channel<'a>) -> Vec<Vec<&'g Entry<'a>>> {
        let by_name: HashMap<_, _> = channel
            .entries
            .iter()
            .map(|entry| (entry.name.text(), entry))
            .collect();
        let (mut cycles, mut is_open) = (Vec::new(), HashMap::new());
        for start in channel.entries.iter().rev() {
            if is_open.contains_key(start.name.text()) {
                continue;
            }
            is_open.insert(start.name.text(), true);
            let mut path = vec![(start, start.named())];
            while let Some((entry, edges)) = path.last_mut() {
                let Some(next) = edges.find_map(|name| by_name.get(name).copied()) else {
                    is_open.insert(entry.name.text(), false);
                    path.pop();
                    continue;
                };
                match is_open.get(next.name.text()) {
                    None => {
                        is_open.insert(next.name.text(), true);
                        path.push((next, next.named()));
                    }
                    Some(true) => {
                        let ring = path.iter().map(|(entry, _)| *entry);
                        cycles.push(
                            ring.skip_while(|entry| entry.name.text() != next.name.text())
                                .collect(),
                        );
                        path.drain(..)
                            .for_each(|(entry, _)| _ = is_open.insert(entry.name.text(), false));
                    }
                    Some(false) => {}
                }
            }
        }
        cycles
    }
}
