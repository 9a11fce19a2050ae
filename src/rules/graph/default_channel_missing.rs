use std::collections::HashSet;

use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "default-channel-missing",
    severity: Warning,
    summary: "The default channel is one that no version is in",
    doc: "\
`opm index add` cannot settle the package's default channel, and refuses the bundle. The rule needs every version at
hand, so it runs only under a `ci.yaml`. A file-based catalog names its own default.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    if !package.is_declared() || package.uses_fbc() {
        return;
    }
    // Old bundles are often relabelled with a default that only later ones are in.
    let known: HashSet<_> = package
        .lineage
        .bundles()
        .flat_map(|bundle| bundle.channels())
        .collect();
    for bundle in package.lineage.bundles() {
        let default = bundle.bundle_annotation("channel.default.v1");
        if let Some(name) = default
            .non_empty()
            .filter(|name| !known.is_empty() && !known.contains(name))
        {
            let message = format!("no version is in the default channel `{name}`");
            let draft = Draft::new(
                default,
                message,
                format!("name one of {}", quoted_list(known.iter().sorted())),
            );
            out.report(
                draft
                    .effect("unable to determine default channel among channel heads")
                    .in_bundle(bundle),
            );
        }
    }
}
