use std::collections::HashSet;

use super::OTHER_VERSIONS_UNKNOWN;
use crate::olm::BundleAnnotation;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "default-channel-missing",
    class: Class::Fault,
    severity: Warning,
    summary: "The default channel is one that no version is in",
    doc: "\
When no version is in the channel that a bundle names as the default, `opm index add` refuses the
bundle.

The rule needs every version of the package, so it judges only a package's folder that has a
`ci.yaml`. It leaves out a package that uses file-based catalogs, since a catalog names its own
default channel.",
    sources: &[
        "operator-framework/operator-registry pkg/registry/populator.go SemverPackageManifest",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    if package.uses_fbc() {
        return;
    }
    // Later versions count too: old bundles are often relabelled with a default that only later
    // ones are in.
    let channels: HashSet<_> = package
        .lineage
        .bundles()
        .flat_map(|bundle| bundle.channels())
        .collect();
    if channels.is_empty() {
        return;
    }
    for bundle in package.lineage.bundles() {
        let default = bundle.annotation(BundleAnnotation::DefaultChannel);
        if default.text().is_empty() || channels.contains(default.text()) {
            continue;
        }
        if package.is_declared() {
            out.report(unknown_default(default, &channels).in_bundle(bundle));
        } else if package.catalogs.is_empty() {
            out.skip_in(bundle.source, OTHER_VERSIONS_UNKNOWN);
        }
    }
}

fn unknown_default(default: Node, channels: &HashSet<&str>) -> Draft {
    let message = format!("no version is in the default channel `{}`", default.text());
    let help = format!("name one of {}", quoted_list(channels.iter().sorted()));
    Draft::new(default, message, help)
        .effect("opm fails with \"unable to determine default channel among channel heads\"")
}
