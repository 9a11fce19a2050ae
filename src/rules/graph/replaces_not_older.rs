use crate::kube::numbers;
use crate::olm::graph::{Declaration, Edges, Entry, Graph};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "replaces-not-older",
    class: Class::Fault,
    severity: Error,
    summary: "A bundle replaces itself, or a higher version",
    doc: "\
A bundle that replaces itself is an error. A bundle that replaces a higher version is a warning:
OLM follows such an edge in a file-based catalog, and downgrades the operator. It is a note when the
two differ only in a suffix, as a respin does.",
    sources: &[
        "operator-framework/operator-registry alpha/model/model.go validateReplacesChain",
        "operator-framework/operator-registry@v1.71.0 pkg/sqlite/load.go addPackageChannels",
    ],
    requires: &[],
    check: Check::Package(check),
};

const HELP: &str = "name an earlier version in `replaces`";

fn check(package: &Package, out: &mut Verdict) {
    for graph in package.graphs() {
        if !is_replaces_ignored(package, graph) {
            check_graph(graph, out);
        }
    }
}

/// Whether `ci.yaml` says that the edges come from somewhere else than this graph's `replaces`.
fn is_replaces_ignored(package: &Package, graph: &Graph) -> bool {
    let is_semver_mode = graph.edges == Edges::Semver && package.is_declared();
    let is_overruled_by_catalog = graph.catalog.is_none() && package.uses_fbc();
    is_semver_mode || is_overruled_by_catalog
}

fn check_graph(graph: &Graph, out: &mut Verdict) {
    let entries = graph.by_name();
    for Declaration { channel, entry } in graph.declarations() {
        let Some(replaced) = entry.replaces.non_empty() else {
            continue;
        };
        let name = entry.name.text();
        if replaced == name {
            let draft = Draft::new(entry.replaces, format!("`{name}` replaces itself"), HELP);
            out.report(draft.in_entry(graph, channel, entry));
        } else if let Some(other) = entries.get(replaced)
            && is_higher(other, entry)
        {
            let message = format!("`{name}` replaces the higher version `{replaced}`");
            out.report(
                Draft::new(entry.replaces, message, HELP)
                    .severity(if is_respin(entry, other) {
                        Note
                    } else {
                        Warning
                    })
                    .effect("installs of the higher version are downgraded")
                    .in_entry(graph, channel, entry),
            );
        }
    }
}

/// Such as `1.0.0-1` after `1.0.0`, which is lower only by semver's reading of a suffix.
fn is_respin(entry: &Entry, replaced: &Entry) -> bool {
    entry.version.as_ref().map(numbers) == replaced.version.as_ref().map(numbers)
}

/// Build metadata does not make a version higher.
fn is_higher(entry: &Entry, than: &Entry) -> bool {
    match (&entry.version, &than.version) {
        (Some(version), Some(other)) => version.cmp_precedence(other).is_gt(),
        _ => false,
    }
}
