//! A package's graph and permissions, kept for the HTML report once its bundles have left memory.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;
use serde::Serialize;

use crate::olm::graph::{self, Edges, Graph};
use crate::operator::{Operator, Package};
use crate::platform::{Platform, resources};
use crate::rbac::{Access, Grant, Scope, Setup};

#[derive(Serialize)]
pub struct Outline {
    channels: Vec<Channel>,
    /// Each bundle's index in `tables`. Most releases keep their permissions, and so share a table.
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
    /// An index in the channel's entries, as each of `skips` is.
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

/// The first cells of a row, by which rows are sorted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RowKey {
    account: String,
    resource: String,
    verbs: String,
}

/// A resource or a URL that a rule names.
struct Granted {
    label: String,
    is_cluster_scoped: bool,
}

const CLUSTER: &str = "cluster";

impl Outline {
    pub fn of(package: &Package, checked: &[&Operator], platform: Platform) -> Self {
        let mut bundles = BTreeMap::new();
        let mut tables = Vec::new();
        let mut index_of = HashMap::new();
        // A catalog's listing holds no permissions.
        for operator in checked.iter().filter(|operator| !operator.is_listing()) {
            let table = permissions(operator, platform.or(operator.claimed_distribution()));
            let index = *index_of.entry(table).or_insert_with_key(|table| {
                tables.push(table.clone());
                tables.len() - 1
            });
            bundles.insert(operator.name.to_owned(), index);
        }
        Self {
            channels: distinct_channels(package),
            bundles,
            tables,
        }
    }
}

/// A channel that is the same in several catalogs is kept once, under the newest catalog's label.
fn distinct_channels(package: &Package) -> Vec<Channel> {
    let mut seen = HashSet::new();
    let mut channels = Vec::new();
    for graph in package.published_graphs().iter().rev() {
        for channel in &graph.channels {
            let mut outline = Channel {
                name: channel.name.to_string(),
                entries: entries(graph, channel),
            };
            if !seen.insert(outline.clone()) {
                continue;
            }
            if let Some(catalog) = graph.catalog
                && !catalog.label.is_empty()
            {
                outline.name = format!("{} ({})", channel.name, catalog.label);
            }
            channels.push(outline);
        }
    }
    channels
}

fn entries<'a>(graph: &Graph<'a>, channel: &graph::Channel<'a>) -> Vec<Entry> {
    let names = channel.entries.iter().map(|entry| entry.name.text());
    let index_of: HashMap<&str, usize> = names.zip(0..).collect();
    let heads = graph.heads(channel);

    let mut entries = Vec::new();
    for (index, entry) in channel.entries.iter().enumerate() {
        let name = entry.name.text();
        let version = match &entry.version {
            Some(version) => version.to_string(),
            None => name.to_owned(),
        };
        let replaces = if graph.edges == Edges::Semver {
            index.checked_sub(1)
        } else {
            index_of.get(entry.replaces.text()).copied()
        };
        let skips = entry.skips.items();
        entries.push(Entry {
            name: name.to_owned(),
            version,
            replaces,
            skips: skips
                .filter_map(|skipped| index_of.get(skipped.text()).copied())
                .collect(),
            range: entry.skip_range.text().to_owned(),
            head: heads.iter().any(|head| head.name.text() == name),
        });
    }
    entries
}

fn permissions(operator: &Operator, platform: Platform) -> Table {
    let setups = Setup::each(operator, platform);
    // For each row, the places where it holds in each mode.
    let mut rows: BTreeMap<RowKey, Vec<Vec<&str>>> = BTreeMap::new();
    for (column, setup) in setups.iter().enumerate() {
        for access in &setup.accounts {
            for grant in access.authored() {
                for granted in granted_by(grant, operator) {
                    let key = RowKey {
                        account: access.account.to_owned(),
                        resource: granted.label,
                        verbs: grant.rule.verbs.join(", "),
                    };
                    let row = rows
                        .entry(key)
                        .or_insert_with(|| vec![Vec::new(); setups.len()]);
                    // A grant in a namespace gives nothing on a cluster-scoped resource.
                    if !granted.is_cluster_scoped || grant.scope == Scope::Cluster {
                        row[column].push(place(grant, access, setup));
                    }
                }
            }
        }
    }

    let mut table = Table {
        modes: setups.iter().map(column_title).collect(),
        rows: Vec::new(),
    };
    for (key, places) in rows {
        let mut cells = vec![key.account, key.resource, key.verbs];
        cells.extend(places.iter().map(|places| cell(places)));
        table.rows.push(cells);
    }
    table
}

fn granted_by(grant: &Grant, operator: &Operator) -> Vec<Granted> {
    let rule = &grant.rule;
    let names = if rule.names.is_empty() {
        String::new()
    } else {
        format!(" ({})", rule.names.join(", "))
    };
    let mut granted = Vec::new();
    for group in &rule.groups {
        for resource in &rule.resources {
            granted.push(Granted {
                label: resources::qualified(group, resource) + &names,
                is_cluster_scoped: operator.is_cluster_scoped(group, resource),
            });
        }
    }
    for url in &rule.urls {
        granted.push(Granted {
            label: format!("{url}{names}"),
            is_cluster_scoped: true,
        });
    }
    granted
}

fn place<'a>(grant: &Grant<'a>, access: &Access, setup: &Setup) -> &'a str {
    match grant.scope {
        Scope::Cluster => CLUSTER,
        Scope::Namespace(name) if name == access.home => "own namespace",
        Scope::Namespace(name) if setup.install.targets.contains(&name) => "targets",
        Scope::Namespace(name) => name,
    }
}

fn column_title(setup: &Setup) -> &'static str {
    match setup.install.mode {
        Some(mode) => mode.name(),
        None => "Where",
    }
}

fn cell(places: &[&str]) -> String {
    if places.contains(&CLUSTER) {
        return CLUSTER.to_owned();
    }
    places.iter().unique().join(", ")
}
