use std::collections::{HashMap, HashSet};

use semver::{Prerelease, Version};

use super::{Repeat, check_each, refusal};
use crate::kube::Image;
use crate::olm::catalog::{Catalog, Listing, PackageProperty};
use crate::olm::properties::Harm;
use crate::rules::prelude::*;
use crate::yaml::Kind;

pub const RULE: Rule = Rule {
    id: "catalog-bundle-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "A catalog's bundle is repeated, malformed or in no channel",
    doc: "\
Each `olm.bundle` needs:

- a name that no other bundle of the package has
- an entry in at least one channel
- an image, or embedded objects
- well-formed image references and properties
- exactly one `olm.package` property, which gives the bundle's package and a strict semver
  version

Two bundles may have the same version only if their `release` differs. A bundle that has a
`release` must be named `PACKAGE-vVERSION-RELEASE`, and its version cannot have build metadata. A
release is a string of at most 20 characters.

A malformed requirement passes opm, and fails OLM's resolver. A malformed property that neither
reads is a note.",
    sources: &[
        "operator-framework/operator-registry alpha/declcfg/declcfg_to_model.go ConvertToModel",
        "operator-framework/operator-registry alpha/model/model.go Bundle.Validate",
        "operator-framework/operator-registry alpha/property/property.go Parse",
        "operator-framework/operator-lifecycle-manager pkg/controller/registry/resolver/resolver.go predicateForProperty",
    ],
    requires: &[],
    check: Check::Package(check),
};

/// `versionReleaseMaxLength` in operator-registry.
const LONGEST_RELEASE: usize = 20;

fn check(package: &Package, out: &mut Verdict) {
    check_each(package, out, check_catalog);
}

fn check_catalog(catalog: &Catalog, out: &mut Verdict) {
    for repeat in Repeat::all_in(catalog.listings.iter().map(Listing::name_node)) {
        out.report(repeat.refusal(
            Cause::of("bundle-repeated", &[repeat.name()]),
            format!("the bundle `{}` is declared twice", repeat.name()),
            "remove one of the two declarations",
        ));
    }
    let in_channels = names_in_channels(catalog);
    let mut versions = SeenVersions::default();
    for listing in &catalog.listings {
        let mut drafts = Vec::new();
        if let Some(in_channels) = &in_channels {
            check_is_in_channel(listing, in_channels, &mut drafts);
        }
        check_images(listing, &mut drafts);
        check_has_content(listing, &mut drafts);
        if catalog.has_rendered_bundles() {
            check_rendered_fields(catalog.name, listing, &mut drafts);
        }
        versions.check_is_new(listing, &mut drafts);
        for draft in drafts {
            out.report(draft.in_listing(listing));
        }
    }
}

/// `None` if a file cannot be read, or no channel has an entry. Other rules report those faults,
/// which would otherwise be blamed on every bundle.
fn names_in_channels<'a>(catalog: &Catalog<'a>) -> Option<HashSet<&'a str>> {
    let names: HashSet<_> = catalog
        .channels()
        .flat_map(|channel| channel.entries())
        .map(|entry| entry.name().text())
        .collect();
    if names.is_empty() || !catalog.is_complete() {
        return None;
    }
    Some(names)
}

fn check_is_in_channel(listing: &Listing, in_channels: &HashSet<&str>, drafts: &mut Vec<Draft>) {
    let name = listing.name();
    if !name.is_empty() && !in_channels.contains(name) {
        drafts.push(refusal(
            Cause::of("bundle-in-no-channel", &[name]),
            listing.name_node().existing().unwrap_or(listing.image),
            format!("the bundle `{name}` is in no channel"),
            "add the bundle to a channel, or remove it",
        ));
    }
}

fn check_images(listing: &Listing, drafts: &mut Vec<Draft>) {
    for image in listing.related_images().chain([listing.image]) {
        // opm does not validate an empty reference.
        if let Some(reference) = image.non_empty()
            && let Some(fault) = Image::fault(reference)
        {
            drafts.push(refusal(
                Cause::of(fault.name(), &[reference]),
                image,
                format!("`{reference}` is not an image reference: {fault}"),
                "correct the reference",
            ));
        }
    }
}

fn check_has_content(listing: &Listing, drafts: &mut Vec<Draft>) {
    if listing.image.text().is_empty() && listing.first_embedded_object().is_none() {
        drafts.push(refusal(
            Cause::new("bundle-without-content"),
            listing.node,
            "a bundle has neither an image nor embedded objects",
            "set its `image`",
        ));
    }
}

/// Checks the fields that `opm render` writes.
fn check_rendered_fields(package: &str, listing: &Listing, drafts: &mut Vec<Draft>) {
    for (fault, harm) in listing.property_faults() {
        let draft = refusal(fault.cause, fault.at, fault.problem, "correct the property");
        drafts.push(match harm {
            Harm::Refused => draft,
            Harm::Unresolvable => draft.effect("opm accepts it, and OLM cannot resolve the bundle"),
            Harm::Ignored => draft.severity(Note).effect("the property does nothing"),
        });
    }
    let name = listing.name_node();
    if name.text().is_empty() {
        drafts.push(refusal(
            Cause::new("bundle-unnamed"),
            listing.schema(),
            "a bundle has no name",
            "set its `name`",
        ));
    }
    let Ok(property) = listing.package_properties().exactly_one() else {
        drafts.push(refusal(
            Cause::new("bundle-package-property-count"),
            name,
            "a bundle must have exactly one `olm.package` property",
            "render the bundle again with opm",
        ));
        return;
    };
    check_package_property(package, property, drafts);
    check_release(package, name, property, drafts);
}

/// An empty value is left alone, since it has a finding of its own.
fn check_package_property(package: &str, property: PackageProperty, drafts: &mut Vec<Draft>) {
    if let Some(named) = property.package.non_empty()
        && !package.is_empty()
        && named != package
    {
        drafts.push(refusal(
            Cause::new("bundle-of-other-package"),
            property.package,
            format!("the bundle is in `{package}`, but its `olm.package` property names `{named}`"),
            "make `package` and `packageName` agree",
        ));
    }
    if let Some(version) = property.version.non_empty()
        && Version::parse(version).is_err()
    {
        drafts.push(refusal(
            Cause::new("bundle-version-malformed"),
            property.version,
            format!("the version `{version}` is not strict semver"),
            "write three numbers, with no `v`",
        ));
    }
}

fn check_release(package: &str, name: Node, property: PackageProperty, drafts: &mut Vec<Draft>) {
    let Some(release) = property.release.non_empty() else {
        return;
    };
    let is_text = property.release.kind() == Kind::String;
    if !is_text || release.len() > LONGEST_RELEASE || Prerelease::new(release).is_err() {
        drafts.push(refusal(
            Cause::new("bundle-release-malformed"),
            property.release,
            format!("the release `{release}` is malformed"),
            format!("write a quoted semver pre-release of at most {LONGEST_RELEASE} characters, such as \"1\""),
        ));
    }
    let version = property.version.text();
    let expected_name = format!("{package}-v{version}-{release}");
    if name.text() != expected_name {
        drafts.push(refusal(
            Cause::new("bundle-name-off-release"),
            name,
            "the bundle's name does not follow from its version and its release",
            format!("name it `{expected_name}`"),
        ));
    }
    if Version::parse(version).is_ok_and(|version| !version.build.is_empty()) {
        drafts.push(refusal(
            Cause::new("bundle-release-with-build"),
            property.version,
            "a version with a release cannot have build metadata",
            "remove the build metadata or the release",
        ));
    }
}

/// The latest bundle that was seen with each version and release.
#[derive(Default)]
struct SeenVersions<'a> {
    bundles: HashMap<VersionKey<'a>, SeenBundle<'a>>,
}

#[derive(PartialEq, Eq, Hash)]
struct VersionKey<'a> {
    version: &'a str,
    release: &'a str,
}

struct SeenBundle<'a> {
    name: &'a str,
    version: Node<'a>,
}

impl<'a> SeenVersions<'a> {
    fn check_is_new(&mut self, listing: &Listing<'a>, drafts: &mut Vec<Draft>) {
        let Some(property) = listing.package_properties().next() else {
            return;
        };
        let name = listing.name();
        let version = property.version;
        let key = VersionKey {
            version: version.text(),
            release: property.release.text(),
        };
        let Some(other) = self.bundles.insert(key, SeenBundle { name, version }) else {
            return;
        };
        // A repeated bundle and an absent version have findings of their own.
        if other.name == name || !version.exists() {
            return;
        }
        let draft = refusal(
            Cause::of("bundle-version-repeated", &[name, other.name]),
            version,
            format!("`{name}` and `{}` have the same version", other.name),
            "give each bundle a version of its own",
        );
        drafts.push(draft.related(other.version, "the other bundle's version"));
    }
}
