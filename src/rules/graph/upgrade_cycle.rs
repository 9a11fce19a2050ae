use crate::olm::graph::Edges;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "upgrade-cycle",
    severity: Error,
    summary: "The edges of a channel go round in a ring",
    doc: "\
No catalog can be built from it. In a file-based catalog, a ring that only `skips` closes is a warning, since `opm`
accepts it while the channel has a head.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    for (graph, channel) in super::channels(package) {
        for ring in graph.cycles(channel) {
            let is_replacing = ring
                .iter()
                .circular_tuple_windows()
                .all(|(entry, next)| entry.replaces.text() == next.name.text());
            let Some(lowest) = ring
                .iter()
                .min_by_key(|entry| &entry.version)
                .filter(|_| ring.len() > 1 || !is_replacing)
            else {
                continue;
            };
            let message = format!(
                "in the channel `{}`, the edges of {} form a cycle",
                channel.name,
                quoted_list(ring.iter().map(|entry| entry.name.text()))
            );
            let at = if is_replacing {
                lowest.replaces
            } else {
                lowest.name
            };
            let is_accepted =
                graph.edges == Edges::Catalog && !is_replacing && !graph.heads(channel).is_empty();
            let draft = Draft::new(at, message, "remove the edge that goes up")
                .severity(if is_accepted { Warning } else { Error });
            let highest = ring
                .iter()
                .max_by_key(|entry| &entry.version)
                .unwrap_or(lowest);
            out.report(draft.about(channel.name).in_entry(graph, channel, highest));
        }
    }
}
