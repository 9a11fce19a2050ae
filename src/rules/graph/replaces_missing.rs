use super::{error_if_proven, is_loose_bundles};
use crate::olm::graph::{Declaration, Edges};
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "replaces-missing",
    class: Class::Fault,
    severity: Error,
    summary: "`replaces` names no bundle of the package",
    doc: "\
When a CSV's `replaces` names no bundle, the catalog cannot be built, or the version that was
meant never upgrades.

The finding is an error when a `ci.yaml` shows that the graph is built from `replaces`, and a
warning when there is no `ci.yaml`.

A published catalog may hold versions from before the repository's history. So for the lowest
version the finding is policy, and without a `ci.yaml` that version is not judged.

A file-based catalog may drop old bundles, so an entry in one may replace a bundle that is not
there.",
    sources: &[
        "operator-framework/operator-registry@v1.71.0 pkg/sqlite/load.go addPackageChannels",
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/common/bundle.py check_replaces_availability",
    ],
    requires: &[],
    check: Check::Package(check),
};

const PAST_UNKNOWN: &str = "the versions before this one are not here";

fn check(package: &Package, out: &mut Verdict) {
    let graph = &package.csv_graph;
    let is_loose = is_loose_bundles(package);
    if graph.edges != Edges::Replaces && !is_loose {
        return;
    }
    let entries = graph.by_name();
    for Declaration { channel, entry } in graph.declarations() {
        let replaced = entry.replaces.text();
        if replaced.is_empty() || entries.contains_key(replaced) {
            continue;
        }
        let Some(bundle) = entry.bundle else {
            continue;
        };
        let previous = package.lineage.before(bundle.rank()).next();
        if is_loose || (previous.is_none() && !package.is_declared()) {
            out.skip_in(bundle.source, PAST_UNKNOWN);
            continue;
        }
        let message = format!("there is no bundle `{replaced}` to replace");
        let mut draft = Draft::new(entry.replaces, message, help(replaced, previous))
            .effect("the catalog cannot be built")
            .severity(error_if_proven(package, graph));
        if previous.is_none() {
            draft = draft
                .class(Class::Policy)
                .effect("the pipelines refuse the bundle");
        }
        out.report(draft.in_entry(graph, channel, entry));
    }
}

/// Only the version just before is suggested: the names of all versions are a typo apart.
fn help(replaced: &str, previous: Option<&Operator>) -> String {
    match closest(replaced, previous.map(|operator| operator.name)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "name the CSV of an earlier version, or remove the field".to_owned(),
    }
}
