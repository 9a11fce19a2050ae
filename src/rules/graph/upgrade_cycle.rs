use super::whole_graphs;
use crate::olm::graph::{Channel, Edges, Entry, Graph};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "upgrade-cycle",
    class: Class::Fault,
    severity: Error,
    summary: "The edges of a channel form a cycle",
    doc: "\
When `replaces` and `skips` lead from a version back to itself, the channel has no order that opm,
OLM or the pipelines can work with.

In a file-based catalog, opm accepts a cycle that has an edge of `skips`, as long as the channel
has a head. Such a cycle is a warning.",
    sources: &[
        "operator-framework/operator-registry alpha/model/model.go validateReplacesChain",
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/community/operator.py check_upgrade_graph_loop",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    for graph in whole_graphs(package, out) {
        for channel in &graph.channels {
            for cycle in graph.cycles(channel) {
                check_cycle(graph, channel, &cycle, out);
            }
        }
    }
}

fn check_cycle<'a>(graph: &Graph<'a>, channel: &Channel<'a>, cycle: &[&Entry], out: &mut Verdict) {
    let is_all_replaces = cycle
        .iter()
        .circular_tuple_windows()
        .all(|(entry, next)| entry.replaces.text() == next.name.text());
    // `replaces-not-older` reports a bundle that replaces itself.
    if is_all_replaces && cycle.len() == 1 {
        return;
    }
    let by_version = cycle.iter().minmax_by_key(|entry| &entry.version);
    let Some((lowest, highest)) = by_version.into_option() else {
        return;
    };
    // The lowest version's edge cannot lead down, so it is the one to remove.
    let at = if is_all_replaces {
        lowest.replaces
    } else {
        lowest.name
    };
    let is_accepted_by_opm =
        graph.edges == Edges::Catalog && !is_all_replaces && !graph.heads(channel).is_empty();

    let names = cycle.iter().map(|entry| entry.name.text()).collect_vec();
    let message = format!(
        "in the channel `{}`, the edges of {} form a cycle",
        channel.name,
        quoted_list(&names)
    );
    let help = "remove the `replaces` or `skips` that does not name a lower version";
    out.report(
        Draft::new(at, message, help)
            .severity(if is_accepted_by_opm { Warning } else { Error })
            .about(&*channel.name)
            .parts(names)
            .in_entry(graph, channel, highest),
    );
}
