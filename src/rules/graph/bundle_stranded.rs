use std::collections::{HashMap, HashSet};

use crate::olm::graph::Edges;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-stranded",
    severity: Error,
    summary: "An entry is cut off from the channel's head",
    doc: "\
The path from the head follows `replaces`, and ends at an entry that is skipped. An entry that is neither on it nor
skipped is stranded. Among bundle folders it is a warning, since the catalog is still built, without that bundle.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    for (graph, channel) in super::channels(package) {
        let [head] = graph.heads(channel)[..] else {
            continue;
        };
        let is_catalog = graph.edges == Edges::Catalog;
        let known = if is_catalog {
            channel
                .entries
                .iter()
                .map(|entry| (entry.name.text(), entry))
                .collect::<HashMap<_, _>>()
        } else {
            graph.by_name()
        };
        let skipped: HashSet<_> = channel
            .entries
            .iter()
            .flat_map(|entry| entry.skips.texts())
            .collect();
        let (mut reached, mut path) = (HashSet::from([head.name.text()]), vec![head]);
        while let Some(&next) = known.get(path[path.len() - 1].replaces.text())
            && !(is_catalog && skipped.contains(next.name.text()))
            && reached.insert(next.name.text())
        {
            path.push(next);
        }
        let is_in_range =
            |version| !is_catalog && channel.entries.iter().any(|entry| entry.covers(version));
        let stranded = channel.entries.iter().rev().filter(|entry| {
            !reached.contains(entry.name.text()) && !skipped.contains(entry.name.text())
        });
        let stranded = stranded
            .filter(|entry| !is_in_range(&entry.version))
            .collect_vec();
        let Some(first) = stranded.first() else {
            continue;
        };
        let message = format!(
            "in the channel `{}`, the chain from the head does not reach {}",
            channel.name,
            quoted_list(stranded.iter().map(|entry| entry.name.text()))
        );
        let end = path[path.len() - 1];
        let draft = Draft::new(
            first.name,
            message,
            "name them in `skips`, or mend the chain of `replaces`",
        )
        .related(end.name, "the path from the head ends here");
        out.report(
            draft
                .about(channel.name)
                .severity(if is_catalog { Error } else { Warning })
                .in_entry(graph, channel, end),
        );
    }
}
