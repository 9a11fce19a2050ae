//! Channels, and the edges along which their entries upgrade.

mod cycles;
mod entry;
mod heads;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::Bundle;
use super::catalog_input::CatalogInput;
pub use entry::{Entry, WrittenEdges};

/// The channels of one package, as its CSVs or one of its catalogs describe them.
pub struct Graph<'a> {
    pub edges: Edges,
    /// The catalog that it is written in, if any.
    pub catalog: Option<&'a CatalogInput>,
    pub channels: Vec<Channel<'a>>,
}

/// Where a graph's edges come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edges {
    /// The CSVs.
    Replaces,
    /// Version order within each channel.
    Semver,
    /// What opm generates from a semver template.
    Generated,
    /// A file-based catalog's channels.
    Catalog,
    /// The CSVs, of which some may not be here, or which a catalog overrules.
    Partial,
}

/// The versions that one subscription moves through.
pub struct Channel<'a> {
    pub name: Cow<'a, str>,
    /// The list of a semver template that it is generated from, such as `Stable`.
    pub generated_from: Option<&'static str>,
    /// Lowest version first.
    pub entries: Vec<Entry<'a>>,
}

/// One place where edges are written: an entry of a catalog's channel, or a CSV.
#[derive(Clone, Copy)]
pub struct Declaration<'g, 'a> {
    /// For a CSV, the first of its channels.
    pub channel: &'g Channel<'a>,
    pub entry: &'g Entry<'a>,
}

/// The channel that holds the bundles that name none.
const NO_CHANNEL: &str = "";

impl<'a> Graph<'a> {
    /// `bundles` is in version order.
    pub fn of_bundles(bundles: &[&'a Bundle<'a>], edges: Edges) -> Self {
        let mut entries_by_channel: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for bundle in bundles {
            let entry = Entry::of_bundle(bundle);
            let mut names: HashSet<_> = bundle.channels().collect();
            if names.is_empty() {
                names.insert(NO_CHANNEL);
            }
            for name in names {
                let entries = entries_by_channel.entry(name).or_default();
                entries.push(entry.clone());
            }
        }
        let channels = entries_by_channel
            .into_iter()
            .map(|(name, entries)| Channel::new(name, entries));
        Self {
            edges,
            catalog: None,
            channels: channels.collect(),
        }
    }

    /// Each place where edges are written. A CSV comes once, however many channels it is in.
    pub fn declarations(&self) -> impl Iterator<Item = Declaration<'_, 'a>> {
        let mut seen_bundles = HashSet::new();
        let all = self.channels.iter().flat_map(|channel| {
            let entries = channel.entries.iter();
            entries.map(move |entry| Declaration { channel, entry })
        });
        all.filter(move |declaration| match declaration.entry.bundle {
            Some(bundle) => seen_bundles.insert(bundle.source),
            None => true,
        })
    }

    /// The entries of all channels, by their bundles' names.
    pub fn by_name(&self) -> HashMap<&'a str, &Entry<'a>> {
        self.declarations()
            .map(|Declaration { entry, .. }| (entry.name.text(), entry))
            .collect()
    }
}

impl<'a> Channel<'a> {
    pub fn new(name: impl Into<Cow<'a, str>>, entries: Vec<Entry<'a>>) -> Self {
        Self {
            name: name.into(),
            generated_from: None,
            entries,
        }
    }

    /// What `--channel` may call it.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.name).chain(self.generated_from)
    }

    /// The entries, by their bundles' names.
    pub fn by_name(&self) -> HashMap<&'a str, &Entry<'a>> {
        self.entries
            .iter()
            .map(|entry| (entry.name.text(), entry))
            .collect()
    }
}
