use crate::olm::Bundle;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "version-duplicate",
    severity: Error,
    summary: "Two bundles of a package have the same version or name",
    doc: "\
A catalog holds each once. Two that differ only in their release are fine. Without a `ci.yaml`, it is a warning.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    let bundles = package
        .lineage
        .bundles()
        .filter(|bundle| package.folder.is_some() && bundle.version.is_some());
    let identities: [fn(&Bundle) -> String; 2] = [
        |bundle| format!("the name `{}`", bundle.name),
        |bundle| {
            format!(
                "version {} {}",
                bundle.release(),
                bundle.csv.release().text()
            )
        },
    ];
    let twins = identities.iter().flat_map(|identity| {
        let groups = bundles
            .clone()
            .into_group_map_by(|bundle| identity(bundle))
            .into_iter()
            .sorted_by(|left, right| left.0.cmp(&right.0));
        groups.flat_map(|(shared, twins)| {
            twins
                .into_iter()
                .tuple_windows()
                .map(move |(first, second)| (shared.clone(), first, second))
        })
    });
    for (shared, first, second) in twins.unique_by(|(.., second)| second.source) {
        let draft = Draft::new(
            second.version_node,
            format!("two bundles have {}", shared.trim_end()),
            "give each release its own name and version",
        );
        let draft =
            draft
                .related(first.version_node, "the other one")
                .severity(if package.is_declared() {
                    Error
                } else {
                    Warning
                });
        out.report(
            draft
                .in_bundle(
                    if package.is_checked(first) && !package.is_checked(second) {
                        first
                    } else {
                        second
                    },
                )
                .yields_to(&super::replaces_not_older::RULE),
        );
    }
}
