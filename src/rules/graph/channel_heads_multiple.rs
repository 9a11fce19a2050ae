use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "channel-heads-multiple",
    severity: Error,
    summary: "A channel has more than one head",
    doc: "\
A head is an entry that nothing replaces or skips. Installs of any but the highest never upgrade. In a file-based
catalog a `skipRange` does not count as an edge, as in `opm validate`; among bundle folders it does, as in the
pipelines.

The finding goes to the next higher version, which is the one that lacks the edge. Without a `ci.yaml` to say that the
graph is built from `replaces`, it is a warning.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    for (graph, channel) in super::channels(package) {
        let heads = graph.heads(channel);
        for head in heads.iter().rev().skip(1).rev() {
            let mut later = channel
                .entries
                .iter()
                .skip_while(|entry| !std::ptr::eq(*entry, *head))
                .skip(1);
            let Some(next) = later.next() else { continue };
            let message = format!(
                "the channel `{}` has several heads: nothing upgrades from `{}`",
                channel.name,
                head.name.text()
            );
            let draft = Draft::new(
                next.replaces.existing().unwrap_or(next.name),
                message,
                "name it in `replaces` or `skips` of a later version",
            )
            .related(head.name, "left as a head")
            .effect("installs of that version never upgrade, and opm refuses the channel");
            let draft = draft
                .about(format!("{} {}", channel.name, head.name.text()))
                .severity(super::proven(package, graph));
            // A new patch release of an old line is the one at fault, when it is the only bundle being checked.
            let blamed = if next.bundle.is_none_or(|bundle| package.is_checked(bundle)) {
                next
            } else {
                head
            };
            out.report(draft.in_entry(graph, channel, blamed));
        }
    }
}
