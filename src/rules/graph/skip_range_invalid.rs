use crate::olm::VersionRange;
use crate::olm::graph::{Declaration, Edges, Entry, Graph};
use crate::rules::prelude::*;
use crate::yaml::Kind;

pub const RULE: Rule = Rule {
    id: "skip-range-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A `skipRange` is not in the syntax that OLM reads",
    doc: "\
OLM does not read version ranges as Cargo or npm do. Conditions are joined by a space or by `||`,
and never by a comma. A version has three numbers and no `v`. There are no `^` and `~` operators.

| A malformed range is in | Severity |
| --- | --- |
| A catalog, a release config, or a CSV that has no other edge | error |
| A CSV that has another edge, in a package with a `ci.yaml` | warning; error in a submission |
| A CSV that file-based catalogs overrule | warning |

A range that holds the bundle's own version is a note.",
    sources: &[
        "operator-framework/operator-registry alpha/model/model.go Bundle.Validate",
        "operator-framework/operator-lifecycle-manager pkg/controller/registry/resolver/source_registry.go newOperatorFromBundle",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    for bundle in package.lineage.bundles() {
        check_release_config(bundle, out);
    }
    for graph in package.graphs() {
        check_graph(package, graph, out);
    }
}

fn check_release_config<'a>(bundle: &'a Bundle<'a>, out: &mut Verdict) {
    for entry in Entry::of_release_config(bundle) {
        if let Some(draft) = malformed(&entry) {
            out.report(draft.in_bundle(bundle).about("release"));
        }
    }
}

fn check_graph(package: &Package, graph: &Graph, out: &mut Verdict) {
    let is_overruled_by_catalog = graph.catalog.is_none() && package.uses_fbc();
    let severity = if is_overruled_by_catalog {
        Warning
    } else {
        Error
    };
    for Declaration { channel, entry } in graph.declarations() {
        if let Some(draft) = malformed(entry) {
            let mut draft = draft.severity(severity);
            if graph.catalog.is_none() && severity == Error && has_other_edge(package, graph, entry)
            {
                draft = draft.severity(Warning).refused_by(Gate::Validators);
            }
            out.report(draft.in_entry(graph, channel, entry));
        } else if entry.covers(&entry.version) {
            out.report(holds_own_version(entry).in_entry(graph, channel, entry));
        }
    }
}

/// Whether a published bundle is known to be reached without its range.
fn has_other_edge(package: &Package, graph: &Graph, entry: &Entry) -> bool {
    package.is_declared() && (graph.edges == Edges::Semver || entry.named().next().is_some())
}

fn malformed(entry: &Entry) -> Option<Draft> {
    // A range that is not a string is reported with the other fields of the wrong type.
    if entry.range.is_some() || entry.skip_range.kind() != Kind::String {
        return None;
    }
    let error = VersionRange::parse(entry.skip_range.non_empty()?).err()?;
    let message = format!("the skipRange cannot be read: {error}");
    let draft = Draft::new(entry.skip_range, message, "write it like `>=1.0.0 <1.2.0`");
    Some(draft.effect("OLM upgrades nothing along this range, and opm refuses it in a catalog"))
}

fn holds_own_version(entry: &Entry) -> Draft {
    let message = "the skipRange holds the bundle's own version";
    let help = "end the range with `<` and the bundle's version";
    Draft::new(entry.skip_range, message, help).severity(Note)
}
