use super::{error_if_proven, whole_graphs};
use crate::olm::graph::{Channel, Entry, Graph};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "channel-heads-multiple",
    severity: Error,
    summary: "A channel has more than one head",
    doc: "\
A head is an entry that no other entry replaces or skips. An install of any head but the highest
never upgrades.

In a file-based catalog a `skipRange` does not count as an edge, as in `opm validate`. Among
bundle folders a `skipRange` does count, as in the pipelines.

The finding points at the version just above the extra head, since that version lacks the edge.
Among bundle folders the finding is a warning, unless a `ci.yaml` shows that the graph is built
from `replaces`.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    for graph in whole_graphs(package, out) {
        for channel in &graph.channels {
            let heads = graph.heads(channel);
            let Some((_highest, extra_heads)) = heads.split_last() else {
                continue;
            };
            for head in extra_heads {
                check_extra_head(package, graph, channel, head, out);
            }
        }
    }
}

fn check_extra_head<'a>(
    package: &Package,
    graph: &Graph,
    channel: &Channel<'a>,
    head: &Entry<'a>,
    out: &mut Verdict,
) {
    let Some(next) = entry_above(channel, head) else {
        return;
    };
    // When the next version is only history, the head is what is being added: a new patch release
    // of an old line.
    let is_next_history = next
        .bundle
        .is_some_and(|bundle| !package.is_checked(bundle));
    let blamed = if is_next_history { head } else { next };

    let name = head.name.text();
    let at = next.replaces.existing().unwrap_or(next.name);
    let message = format!(
        "the channel `{}` has several heads: nothing upgrades from `{name}`",
        channel.name
    );
    let help = format!("name `{name}` in `replaces` or `skips` of a later version");
    out.report(
        Draft::new(at, message, help)
            .related(head.name, "left as a head")
            .effect("installs of that version never upgrade, and opm refuses the channel")
            .about(format!("{} {name}", channel.name))
            .severity(error_if_proven(package, graph))
            .in_entry(graph, channel, blamed),
    );
}

/// Goes by identity, since two entries may share a name or a version.
fn entry_above<'g, 'a>(channel: &'g Channel<'a>, entry: &Entry<'a>) -> Option<&'g Entry<'a>> {
    let entries = &channel.entries;
    let at = entries
        .iter()
        .position(|other| std::ptr::eq(other, entry))?;
    entries.get(at + 1)
}
