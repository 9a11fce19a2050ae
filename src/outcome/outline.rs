//! A package's graph and permissions, kept for the HTML report once its bundles have left memory.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde::Serialize;

use crate::olm::graph::Edges;
use crate::operator::{Operator, Package};
use crate::platform::{Platform, resources};
use crate::rbac::{Scope, Setup};

#[derive(Serialize)]
pub struct Outline {
    channels: Vec<Channel>,
    /// Each bundle's place in `tables`. Most releases keep their permissions.
    bundles: BTreeMap<String, usize>,
    tables: Vec<Table>,
}

#[derive(Serialize, PartialEq, Eq, Hash, Clone)]
struct Channel {
    name: String,
    entries: Vec<Entry>,
}

#[derive(Serialize, PartialEq, Eq, Hash, Clone)]
struct Entry {
    name: String,
    version: String,
    /// Places in the channel's entries.
    replaces: Option<usize>,
    skips: Vec<usize>,
    range: String,
    head: bool,
}

/// A row has the account, the resource and the verbs, and then where they hold in each mode.
#[derive(Serialize, PartialEq, Eq, Hash, Clone)]
struct Table {
    modes: Vec<&'static str>,
    rows: Vec<Vec<String>>,
}

impl Outline {
    pub fn of(package: &Package, judged: &[&Operator], platform: Platform) -> Self {
        let graphs = package.published_graphs();
        let channels = graphs
            .iter()
            .rev()
            .flat_map(|graph| graph.channels.iter().map(move |channel| (graph, channel)))
            .map(|(graph, channel)| {
                let place: HashMap<_, _> = channel
                    .entries
                    .iter()
                    .enumerate()
                    .map(|(at, entry)| (entry.name.text(), at))
                    .collect();
                let heads = graph
                    .heads(channel)
                    .iter()
                    .map(|head| head.name.text())
                    .collect_vec();
                let entries = channel.entries.iter().enumerate().map(|(at, entry)| Entry {
                    name: entry.name.text().into(),
                    version: entry
                        .version
                        .as_ref()
                        .map_or(entry.name.text().into(), ToString::to_string),
                    replaces: if graph.edges == Edges::Semver {
                        at.checked_sub(1)
                    } else {
                        place.get(entry.replaces.text()).copied()
                    },
                    skips: entry
                        .skips
                        .items()
                        .filter_map(|name| place.get(name.text()).copied())
                        .collect(),
                    range: entry.skip_range.text().into(),
                    head: heads.contains(&entry.name.text()),
                });
                (
                    graph.catalog.map_or("", |catalog| &catalog.label),
                    Channel {
                        name: channel.name.into(),
                        entries: entries.collect(),
                    },
                )
            });
        let channels = channels.unique_by(|(_, channel)| channel.clone()).map(
            |(label, channel)| match label {
                "" => channel,
                label => Channel {
                    name: format!("{} ({label})", channel.name),
                    ..channel
                },
            },
        );
        let mut places = HashMap::new();
        let bundles = judged
            .iter()
            .filter(|bundle| !bundle.is_listing())
            .map(|bundle| {
                let next = places.len();
                (
                    bundle.name.to_owned(),
                    *places.entry(table(bundle, platform)).or_insert(next),
                )
            });
        let bundles = bundles.collect();
        Self {
            channels: channels.collect(),
            bundles,
            tables: places
                .into_iter()
                .sorted_by_key(|(_, at)| *at)
                .map(|(table, _)| table)
                .collect(),
        }
    }
}

fn table(bundle: &Operator, platform: Platform) -> Table {
    let setups = Setup::each(bundle, platform);
    let mut places: BTreeMap<_, Vec<Vec<&str>>> = BTreeMap::new();
    for (column, setup) in setups.iter().enumerate() {
        for (access, grant) in setup
            .accounts
            .iter()
            .flat_map(|access| access.authored().map(move |grant| (access, grant)))
        {
            let rule = &grant.rule;
            let place = match grant.scope {
                Scope::Cluster => "cluster",
                Scope::Namespace(name) if name == access.home => "own namespace",
                Scope::Namespace(name) if setup.install.targets.contains(&name) => "targets",
                Scope::Namespace(name) => name,
            };
            let names = if rule.names.is_empty() {
                String::new()
            } else {
                format!(" ({})", rule.names.join(", "))
            };
            let pairs =
                itertools::iproduct!(&rule.groups, &rule.resources).map(|(group, resource)| {
                    (
                        resources::qualified(group, resource),
                        bundle.is_cluster_scoped(group, resource),
                    )
                });
            for (resource, is_cluster_scoped) in
                pairs.chain(rule.urls.iter().map(|url| (url.to_string(), true)))
            {
                let cells = places
                    .entry([
                        access.account.to_owned(),
                        resource + &names,
                        rule.verbs.join(", "),
                    ])
                    .or_insert_with(|| vec![Vec::new(); setups.len()]);
                cells[column]
                    .extend((!is_cluster_scoped || grant.scope == Scope::Cluster).then_some(place));
            }
        }
    }
    let cell = |places: Vec<&str>| {
        if places.contains(&"cluster") {
            "cluster".into()
        } else {
            places.into_iter().unique().join(", ")
        }
    };
    Table {
        modes: setups
            .iter()
            .map(|setup| setup.install.mode.map_or("Where", |mode| mode.name()))
            .collect(),
        rows: places
            .into_iter()
            .map(|(key, cells)| key.into_iter().chain(cells.into_iter().map(cell)).collect())
            .collect(),
    }
}
