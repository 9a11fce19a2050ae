use super::whole_graphs;
use crate::olm::graph::{Channel, Edges, Entry, Graph};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "channel-heads-multiple",
    class: Class::Fault,
    severity: Error,
    summary: "A channel has more than one head",
    doc: "\
A head is an entry that no other entry replaces or skips. An install of any head but the highest
never upgrades. One finding names all such versions of a channel.

In a file-based catalog a `skipRange` does not count as an edge, and a second head is an error.

Among bundle folders a `skipRange` does count. There opm takes the highest version as the head, and
drops what does not lead to it, so the finding is a warning. The community pipelines refuse a
submission for it. It points at the version just above the extra head, which lacks the edge.",
    sources: &[
        "operator-framework/operator-registry alpha/model/model.go Channel.Head",
        "operator-framework/operator-registry pkg/registry/populator.go SemverPackageManifest",
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/community/bundle.py check_dangling_bundles",
    ],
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
        "in the channel `{}`, nothing upgrades from `{name}`",
        channel.name
    );
    let help = format!("name `{name}` in `replaces` or `skips` of a later version");
    let mut draft = Draft::new(at, message, help)
        .related(head.name, "left with no way up")
        .about(format!("{} {name}", channel.name))
        .kin(&*channel.name, name)
        .effect("opm refuses the catalog: multiple channel heads found in graph");
    if graph.edges != Edges::Catalog {
        draft = draft
            .severity(Warning)
            .effect("installs of that version never upgrade, and opm drops it from the channel");
    }
    if package.is_declared() {
        draft = draft.refused_by(Gate::CommunityPipelines);
    }
    out.report(draft.in_entry(graph, channel, blamed));
}

/// Goes by identity, since two entries may share a name or a version.
fn entry_above<'g, 'a>(channel: &'g Channel<'a>, entry: &Entry<'a>) -> Option<&'g Entry<'a>> {
    let entries = &channel.entries;
    let at = entries
        .iter()
        .position(|other| std::ptr::eq(other, entry))?;
    entries.get(at + 1)
}
