//! Which channels each bundle is in, and which it heads, as far as that can be known.

use std::collections::{HashMap, HashSet};

use super::selection::Membership;
use crate::olm::graph::{Channel, Graph};

/// By the bundle's name. A bundle that is absent has no channel that can be relied on.
#[derive(Default)]
pub struct Standings<'a>(HashMap<&'a str, Vec<Membership<'a>>>);

impl<'a> Standings<'a> {
    pub fn of(graphs: impl IntoIterator<Item = &'a Graph<'a>>) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        let mut in_unnamed_channel = HashSet::new();
        for graph in graphs {
            for channel in &graph.channels {
                // In a ring each entry is upgraded from, and any may have been meant as the head.
                let heads = graph
                    .offered(channel)
                    .into_iter()
                    .chain(graph.cycles(channel).into_iter().flatten());
                let heads: HashSet<_> = heads.map(|entry| entry.name.text()).collect();
                for name in channel.entries.iter().map(|entry| entry.name.text()) {
                    let is_head = heads.contains(name);
                    let memberships = channel
                        .names()
                        .map(|channel| Membership { channel, is_head });
                    by_name.entry(name).or_default().extend(memberships);
                    if channel.name.is_empty() {
                        in_unnamed_channel.insert(name);
                    }
                }
            }
        }
        by_name.retain(|name, _| !name.is_empty() && !in_unnamed_channel.contains(name));
        Self(by_name)
    }

    pub fn get(&self, name: &str) -> Option<&[Membership<'a>]> {
        self.0.get(name).map(Vec::as_slice)
    }
}

/// A catalog is in each of its channels, and holds the head of each. `None` if it names none, or
/// has one without a name.
pub fn of_catalog<'a>(graph: &'a Graph<'a>) -> Option<Vec<Membership<'a>>> {
    if graph.channels.is_empty() || graph.channels.iter().any(|channel| channel.name.is_empty()) {
        return None;
    }
    Some(
        graph
            .channels
            .iter()
            .flat_map(Channel::names)
            .map(|channel| Membership {
                channel,
                is_head: true,
            })
            .collect(),
    )
}
