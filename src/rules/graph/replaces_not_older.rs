use crate::olm::graph::Edges;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "replaces-not-older",
    severity: Error,
    summary: "A bundle replaces itself, or a higher version",
    doc: "\
Replacing itself is an error. Replacing a higher version is a warning: OLM follows the edge, and downgrades the
operator.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    for graph in package
        .graphs()
        .filter(|graph| graph.edges != Edges::Semver || !package.is_declared())
    {
        let known = graph.by_name();
        for (channel, entry) in graph
            .declarations()
            .filter(|(_, entry)| entry.bundle.is_none() || !package.uses_fbc())
        {
            let Some(replaced) = entry.replaces.non_empty().and_then(|name| known.get(name)) else {
                continue;
            };
            let is_higher = replaced
                .version
                .as_ref()
                .zip(entry.version.as_ref())
                .is_some_and(|(theirs, ours)| theirs.cmp_precedence(ours).is_gt());
            let help = "name an earlier version";
            let draft = match entry.replaces.text() {
                name if name == entry.name.text() => {
                    Draft::new(entry.replaces, format!("`{name}` replaces itself"), help)
                }
                name if is_higher => Draft::new(
                    entry.replaces,
                    format!(
                        "`{}` replaces the higher version `{name}`",
                        entry.name.text()
                    ),
                    help,
                )
                .severity(Warning)
                .effect("installs are downgraded"),
                _ => continue,
            };
            out.report(draft.in_entry(graph, channel, entry));
        }
    }
}
