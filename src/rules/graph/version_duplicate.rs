use std::collections::BTreeMap;

use super::replaces_not_older;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "version-duplicate",
    class: Class::Fault,
    severity: Error,
    summary: "Two bundles of a package have the same version or name",
    doc: "\
A catalog can hold each name and each version only once. Two bundles may have the same version if
their `spec.release` differs. The finding is a warning when the package has no `ci.yaml`.",
    sources: &[
        "operator-framework/operator-registry pkg/registry/populator.go globalSanityCheck",
        "operator-framework/operator-registry alpha/model/model.go validateUniqueBundleVersions",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    // Bundles that do not share a package's folder need not be meant for one catalog.
    if package.folder.is_none() {
        return;
    }
    let mut duplicates = find_duplicates(package, Identity::name_of);
    duplicates.extend(find_duplicates(package, Identity::version_of));
    let by_bundle = duplicates
        .iter()
        .into_group_map_by(|duplicate| duplicate.second.source);
    // A bundle that repeats both a name and a version has one finding.
    for duplicate in duplicates
        .iter()
        .unique_by(|duplicate| duplicate.second.source)
    {
        let repeated_fields = by_bundle[duplicate.second.source]
            .iter()
            .map(|duplicate| duplicate.shared.field());
        out.report(draft(package, duplicate).parts(repeated_fields));
    }
}

/// What no two bundles may share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Identity<'a> {
    Name(&'a str),
    Version { version: &'a str, release: &'a str },
}

impl<'a> Identity<'a> {
    fn name_of(bundle: &Bundle<'a>) -> Self {
        Self::Name(bundle.name)
    }

    fn version_of(bundle: &Bundle<'a>) -> Self {
        Self::Version {
            version: bundle.release(),
            release: bundle.csv.release().text(),
        }
    }

    fn field(self) -> &'static str {
        match self {
            Self::Name(_) => "name",
            Self::Version { .. } => "version",
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Name(name) => format!("the name `{name}`"),
            Self::Version { version, release } => {
                if release.is_empty() {
                    format!("version {version}")
                } else {
                    format!("version {version} and release {release}")
                }
            }
        }
    }
}

/// Two bundles with one identity, in the order of the package's versions.
struct Duplicate<'a> {
    shared: Identity<'a>,
    first: &'a Bundle<'a>,
    second: &'a Bundle<'a>,
}

fn find_duplicates<'a>(
    package: &Package<'a>,
    identity_of: fn(&Bundle<'a>) -> Identity<'a>,
) -> Vec<Duplicate<'a>> {
    let mut by_identity: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for bundle in package.lineage.bundles() {
        if bundle.version.is_some() {
            let alike = by_identity.entry(identity_of(bundle)).or_default();
            alike.push(bundle);
        }
    }
    let mut duplicates = Vec::new();
    for (shared, bundles) in by_identity {
        for (first, second) in bundles.into_iter().tuple_windows() {
            duplicates.push(Duplicate {
                shared,
                first,
                second,
            });
        }
    }
    duplicates
}

fn draft(package: &Package, duplicate: &Duplicate) -> Draft {
    let Duplicate {
        shared,
        first,
        second,
    } = duplicate;
    // A finding about a bundle that is only history would not be shown.
    let blamed = if package.is_checked(first) && !package.is_checked(second) {
        first
    } else {
        second
    };
    let severity = if package.is_declared() {
        Error
    } else {
        Warning
    };
    let message = format!("two bundles have {}", shared.describe());
    let help = "give each bundle its own name and version";
    Draft::new(second.version_node, message, help)
        .related(first.version_node, "the other bundle")
        .severity(severity)
        .in_bundle(blamed)
        .yields_to(&replaces_not_older::RULE)
}
