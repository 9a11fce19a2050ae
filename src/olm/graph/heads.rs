//! Finds the entries at which a channel's upgrades end.

use std::collections::HashSet;

use super::{Channel, Edges, Entry, Graph};

impl<'a> Graph<'a> {
    /// The entries that upgrade to nothing else in the channel, lowest first.
    pub fn heads<'g>(&'g self, channel: &'g Channel<'a>) -> Vec<&'g Entry<'a>> {
        match self.edges {
            // The written edges do not decide here, so the highest version is taken as the head.
            Edges::Semver | Edges::Generated | Edges::Partial => {
                channel.entries.last().into_iter().collect()
            }
            Edges::Catalog => heads_in_catalog(channel),
            Edges::Replaces => self.heads_among_csvs(channel),
        }
    }

    /// The entries that a new install may get. Of several heads among CSVs, opm takes the highest:
    /// see `SemverPackageManifest` in operator-registry.
    pub fn offered<'g>(&'g self, channel: &'g Channel<'a>) -> Vec<&'g Entry<'a>> {
        let mut heads = self.heads(channel);
        if self.edges == Edges::Replaces {
            heads.drain(..heads.len().saturating_sub(1));
        }
        heads
    }

    /// The pipelines count a later version's `skipRange` as an edge.
    fn heads_among_csvs<'g>(&'g self, channel: &'g Channel<'a>) -> Vec<&'g Entry<'a>> {
        let superseded = self.superseded_through_any_channel(channel);
        let mut heads = Vec::new();
        for (at, entry) in channel.entries.iter().enumerate() {
            if superseded.contains(entry.name.text()) {
                continue;
            }
            let mut later_entries = channel.entries[at + 1..].iter();
            if !later_entries.any(|later| later.covers(&entry.version)) {
                heads.push(entry);
            }
        }
        heads
    }

    /// A channel that is built from CSVs takes in every bundle that its members replace, whichever
    /// channels that bundle names. So the edges of those bundles count too.
    fn superseded_through_any_channel(&self, channel: &Channel<'a>) -> HashSet<&'a str> {
        let mut superseded = superseded_within(channel);
        let mut unvisited = self.by_name();
        for member in &channel.entries {
            let mut current = member;
            while let Some(replaced) = unvisited.remove(current.replaces.text()) {
                superseded.extend(replaced.named());
                current = replaced;
            }
        }
        superseded
    }
}

/// opm counts only `replaces` and `skips` as edges: see `Channel.Head` in operator-registry.
fn heads_in_catalog<'g, 'a>(channel: &'g Channel<'a>) -> Vec<&'g Entry<'a>> {
    let superseded = superseded_within(channel);
    channel
        .entries
        .iter()
        .filter(|entry| !superseded.contains(entry.name.text()))
        .collect()
}

/// The names that the channel's own entries replace or skip.
fn superseded_within<'a>(channel: &Channel<'a>) -> HashSet<&'a str> {
    channel.entries.iter().flat_map(Entry::named).collect()
}
