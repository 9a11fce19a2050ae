use crate::olm::VersionRange;
use crate::olm::graph::Entry;
use crate::rules::prelude::*;
use crate::yaml::Kind;

pub const RULE: Rule = Rule {
    id: "skip-range-invalid",
    severity: Error,
    summary: "A `skipRange` is not in the syntax that OLM reads",
    doc: "\
OLM's ranges are not Cargo's or npm's. Conditions are joined by a space or by `||`, versions have three numbers and no
`v`, and there is no `^`, `~` or comma. A range that holds its own version is a note.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    let released = package.lineage.bundles().flat_map(|bundle| {
        let templates = bundle
            .release_config()
            .into_iter()
            .flat_map(|config| config.get("catalog_templates").items());
        templates.map(|edges| Entry {
            bundle: Some(bundle),
            ..Entry::new(edges, None, edges)
        })
    });
    for entry in released.filter(|entry| entry.range.is_none()) {
        out.extend(
            malformed(&entry)
                .zip(entry.bundle)
                .map(|(draft, bundle)| draft.in_bundle(bundle).about("release")),
        );
    }
    for graph in package.graphs() {
        for (channel, entry) in graph.declarations() {
            let is_overruled = entry.bundle.is_some() && package.uses_fbc();
            let draft = match &entry.range {
                None => malformed(entry)
                    .map(|draft| draft.severity(if is_overruled { Warning } else { Error })),
                Some(_) if entry.covers(&entry.version) => Some(
                    Draft::new(
                        entry.skip_range,
                        "the skipRange holds the bundle's own version",
                        "end it with `<` and this version",
                    )
                    .severity(Note),
                ),
                Some(_) => None,
            };
            out.extend(draft.map(|draft| draft.in_entry(graph, channel, entry)));
        }
    }
}

/// One that is not a string is reported with the other fields of the wrong type.
fn malformed(entry: &Entry) -> Option<Draft> {
    let text = entry
        .skip_range
        .non_empty()
        .filter(|_| entry.skip_range.kind() == Kind::String)?;
    let problem = VersionRange::parse(text).err()?;
    let draft = Draft::new(
        entry.skip_range,
        format!("the skipRange cannot be read: {problem}"),
        "write it like `>=1.0.0 <1.2.0`",
    );
    Some(draft.effect("opm refuses the catalog, and OLM upgrades nothing along this range"))
}
