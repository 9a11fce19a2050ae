use super::check_each;
use crate::olm::VersionRange;
use crate::olm::catalog::providers::{Dependency, Providers, api_name};
use crate::olm::catalog::{Catalog, Listing};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "dependency-unsatisfiable",
    class: Class::Fault,
    severity: Warning,
    summary: "Nothing in the catalog provides a package or an API that a bundle requires",
    doc: "\
OLM installs a bundle only with a bundle for each package and each API that it requires. A CRD that is
on the cluster by other means does not count, and neither does another version of the same package.

This is a warning, since another catalog on the cluster may provide it. It is a note when no head of a
channel requires it. One finding names all the bundles that lack the same thing.

The rule needs the whole of a rendered catalog. It is counted as skipped for a folder that is named for
its only package, and for a constraint that is written in CEL or combines others.",
    sources: &[
        "operator-framework/operator-lifecycle-manager pkg/controller/registry/resolver/resolver.go \
         getBundleVariables",
    ],
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    check_each(package, out, |catalog, out| {
        let mut reasons = Vec::new();
        for listing in &catalog.listings {
            for dependency in Dependency::all_of(listing) {
                match judge(catalog, listing, dependency) {
                    Ok(Some(draft)) if package.is_head(listing.name()) => out.report(draft),
                    Ok(Some(draft)) => out.report(draft.severity(Note)),
                    Ok(None) => {}
                    Err(reason) => reasons.push(reason),
                }
            }
        }
        for reason in reasons.into_iter().unique() {
            out.skip(reason);
        }
    });
}

/// An error is the reason why it cannot be judged.
fn judge(
    catalog: &Catalog,
    listing: &Listing,
    dependency: Dependency,
) -> Result<Option<Draft>, &'static str> {
    let providers = catalog.input.providers.as_deref();
    let providers = providers.ok_or("the catalog's other packages were not all read")?;
    let draft = match dependency {
        Dependency::Api { at, name } => {
            let is_own = listing.properties("olm.gvk").map(api_name).contains(&name);
            if is_own || providers.has_api(&name, catalog.name) {
                return Ok(None);
            }
            let lack = format!("the API `{name}`, which no other package provides");
            describe(listing, at, &name, &lack)
        }
        Dependency::Package { name, range } => {
            let Some(lack) = lack_of_package(providers, name.text(), range.text()) else {
                return Ok(None);
            };
            describe(listing, name, name.text(), &lack)
        }
        Dependency::Other => return Err("a constraint is written in CEL, or combines others"),
    };
    Ok(Some(draft))
}

/// A range that cannot be read is for `catalog-bundle-invalid` to report.
fn lack_of_package(providers: &Providers, name: &str, range: &str) -> Option<String> {
    let accepted = VersionRange::parse(range).ok()?;
    let versions = providers.versions_of(name).collect_vec();
    if versions.iter().any(|version| accepted.contains(version)) {
        return None;
    }
    Some(match versions[..] {
        [] => format!("the package `{name}`, which the catalog lacks"),
        [only] => format!("`{name}` at `{range}`, but the catalog has only {only}"),
        [lowest, .., highest] => {
            format!("`{name}` at `{range}`, which is none of the catalog's {lowest} to {highest}")
        }
    })
}

fn describe(listing: &Listing, at: Node, required: &str, lack: &str) -> Draft {
    Draft::new(
        at,
        format!("`{}` requires {lack}", listing.name()),
        "add a provider to the catalog, correct the dependency, or say which catalog has it",
    )
    .about(required)
    .kin(lack, listing.name())
    .effect("unless another catalog has it, nothing installs: constraints not satisfiable")
    .in_listing(listing)
}
