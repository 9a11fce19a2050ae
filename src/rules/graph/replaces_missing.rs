use crate::olm::graph::Edges;
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "replaces-missing",
    severity: Error,
    summary: "`replaces` names no bundle of the package",
    doc: "\
The catalog cannot be built, or the version that was meant does not upgrade. It is an error in replaces mode under a
`ci.yaml`, and a warning where there is none. Without one, the lowest version at hand is skipped: its past is not
here.

A file-based catalog may drop old bundles, so there it is no fault.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    let graph = &package.csv_graph;
    if graph.edges != Edges::Replaces {
        return;
    }
    let known = graph.by_name();
    for (channel, entry) in graph.declarations() {
        let Some(name) = entry
            .replaces
            .non_empty()
            .filter(|name| !known.contains_key(name))
        else {
            continue;
        };
        let Some(previous) = entry
            .bundle
            .and_then(|bundle| package.lineage.before(&bundle.version).next())
            .map(|bundle| bundle.name)
            .or(package.is_declared().then_some(""))
        else {
            out.skip_in(
                entry.bundle.map_or("", |bundle| bundle.source),
                "the versions before this one are not here",
            );
            continue;
        };
        let help = match closest(name, [previous]) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "name the CSV of an earlier version, or remove the field".to_owned(),
        };
        let draft = Draft::new(
            entry.replaces,
            format!("there is no bundle `{name}` to replace"),
            help,
        )
        .effect("the catalog cannot be built");
        out.report(
            draft
                .severity(super::proven(package, graph))
                .in_entry(graph, channel, entry),
        );
    }
}
