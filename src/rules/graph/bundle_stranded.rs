use std::collections::HashSet;

use super::whole_graphs;
use crate::olm::graph::{Channel, Edges, Entry, Graph};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-stranded",
    class: Class::Fault,
    severity: Error,
    summary: "An entry is cut off from the channel's head",
    doc: "\
Each entry of a channel must be on the chain of `replaces` that starts at the channel's head, or
be named in some entry's `skips`. Any other entry is stranded.

In a file-based catalog the chain stops before the first entry that is skipped, and a stranded
entry is an error.

Among bundle folders an entry that a `skipRange` holds is not stranded. A stranded bundle is a
warning there, since the catalog is still built, without that bundle.",
    sources: &["operator-framework/operator-registry alpha/model/model.go validateReplacesChain"],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    for graph in whole_graphs(package, out) {
        for channel in &graph.channels {
            check_channel(graph, channel, out);
        }
    }
}

fn check_channel<'a>(graph: &Graph<'a>, channel: &Channel<'a>, out: &mut Verdict) {
    // `channel-heads-multiple` reports several heads, and `upgrade-cycle` none.
    let [head] = graph.heads(channel)[..] else {
        return;
    };
    let is_catalog = graph.edges == Edges::Catalog;
    let skipped: HashSet<_> = channel
        .entries
        .iter()
        .flat_map(|entry| entry.skips.texts())
        .collect();
    let chain = Chain::from_head(graph, channel, head, &skipped);

    let mut stranded = Vec::new();
    for entry in channel.entries.iter().rev() {
        let name = entry.name.text();
        if chain.names.contains(name) || skipped.contains(name) {
            continue;
        }
        if is_catalog || !is_in_a_skip_range(channel, entry) {
            stranded.push(entry.name);
        }
    }
    let Some(&highest) = stranded.first() else {
        return;
    };

    let names = stranded.iter().map(|name| name.text()).collect_vec();
    let message = format!(
        "in the channel `{}`, the chain of `replaces` from the head does not reach {}",
        channel.name,
        quoted_list(&names)
    );
    let help = "name each stranded version in `skips`, or mend the chain of `replaces`";
    out.report(
        Draft::new(highest, message, help)
            .related(chain.last.name, "the chain from the head ends here")
            .about(&*channel.name)
            .parts(names)
            .severity(if is_catalog { Error } else { Warning })
            .in_entry(graph, channel, chain.last),
    );
}

fn is_in_a_skip_range(channel: &Channel, entry: &Entry) -> bool {
    let mut others = channel.entries.iter();
    others.any(|other| other.covers(&entry.version))
}

/// The entries that `replaces` leads through from a channel's head.
struct Chain<'g, 'a> {
    names: HashSet<&'a str>,
    last: &'g Entry<'a>,
}

impl<'g, 'a> Chain<'g, 'a> {
    /// In a catalog it goes as `validateReplacesChain` in operator-registry does: within the
    /// channel, and up to an entry that is skipped. Among CSVs it may lead through other channels.
    fn from_head(
        graph: &'g Graph<'a>,
        channel: &'g Channel<'a>,
        head: &'g Entry<'a>,
        skipped: &HashSet<&str>,
    ) -> Self {
        let is_catalog = graph.edges == Edges::Catalog;
        let entries = if is_catalog {
            channel.by_name()
        } else {
            graph.by_name()
        };
        let mut names = HashSet::from([head.name.text()]);
        let mut last = head;
        while let Some(&next) = entries.get(last.replaces.text()) {
            let name = next.name.text();
            let is_cycle = names.contains(name);
            if is_cycle || (is_catalog && skipped.contains(name)) {
                break;
            }
            names.insert(name);
            last = next;
        }
        Self { names, last }
    }
}
