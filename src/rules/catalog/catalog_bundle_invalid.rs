use std::collections::{HashMap, HashSet};

use semver::{Prerelease, Version};

use super::{refusal, repeats};
use crate::kube::Image;
use crate::olm::catalog::{Catalog, Listing};
use crate::olm::properties;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "catalog-bundle-invalid",
    severity: Error,
    summary: "A catalog's bundle is repeated, unlisted or malformed",
    doc: "\
It needs a name of its own, a channel that lists it, an image or embedded objects, and valid image references and
properties. Exactly one `olm.package` property must give its package and a strict semver version that no other bundle
has. With a release, the name must be `PACKAGE-vVERSION-RELEASE`, and the version may have no build metadata.",
    requires: &[],
    check: Check::Package(check),
};

fn check(package: &Package, out: &mut Verdict) {
    super::each(package, out, |catalog, found| {
        for (second, first) in repeats(
            catalog
                .listings
                .iter()
                .map(|listing| listing.node.get("name")),
        ) {
            found.push(
                refusal(
                    Cause::of("bundle-repeated", &[second.text()]),
                    second,
                    format!("the bundle `{}` is declared twice", second.text()),
                    "remove one",
                )
                .related(first, "first here"),
            );
        }
        let listed: HashSet<_> = catalog
            .with_schema("olm.channel")
            .flat_map(|channel| channel.get("entries").items())
            .map(|entry| entry.get("name").text())
            .collect();
        let mut versions = HashMap::new();
        for listing in &catalog.listings {
            let (name, mut drafts) = (listing.name(), Vec::new());
            if !name.is_empty()
                && !listed.is_empty()
                && catalog.is_complete()
                && !listed.contains(name)
            {
                drafts.push(refusal(
                    Cause::of("bundle-in-no-channel", &[name]),
                    listing.node.get("name").existing().unwrap_or(listing.image),
                    format!("the bundle `{name}` is in no channel"),
                    "add it to a channel, or remove it",
                ));
            }
            let images = listing
                .node
                .get("relatedImages")
                .items()
                .map(|related| related.get("image"))
                .chain([listing.image]);
            for (image, fault) in
                images.filter_map(|image| Some((image, Image::fault(image.non_empty()?)?)))
            {
                drafts.push(refusal(
                    Cause::of(fault.name(), &[image.text()]),
                    image,
                    format!("`{}` is not an image reference: {fault}", image.text()),
                    "correct it",
                ));
            }
            if listing.image.text().is_empty()
                && listing.properties("olm.bundle.object").next().is_none()
            {
                drafts.push(refusal(
                    Cause::new("bundle-without-content"),
                    listing.node,
                    "a bundle has neither an image nor embedded objects",
                    "set its `image`",
                ));
            }
            if catalog.template.is_none() {
                drafts.extend(rendered_faults(catalog, listing));
            }
            if let Some(value) = listing.properties("olm.package").next() {
                let (version, release) = (value.get("version"), value.get("release").text());
                if let Some((other, first)) = versions
                    .insert((version.text(), release), (name, version))
                    .filter(|(other, _)| *other != name && version.exists())
                {
                    drafts.push(
                        refusal(
                            Cause::of("bundle-version-repeated", &[name, other]),
                            version,
                            format!("`{name}` and `{other}` have the same version"),
                            "give each its own",
                        )
                        .related(first, "the other one"),
                    );
                }
            }
            found.extend(drafts.into_iter().map(|draft| draft.in_listing(listing)));
        }
    });
}

fn rendered_faults(catalog: &Catalog, listing: &Listing) -> Vec<Draft> {
    let name = listing.node.get("name");
    let malformed = listing
        .node
        .get("properties")
        .items()
        .filter_map(properties::property_fault);
    let mut drafts = malformed
        .map(|fault| refusal(fault.cause, fault.at, fault.problem, "correct the property"))
        .collect_vec();
    let mut require = |cause: Cause, holds: bool, at, message: &str, help: &str| {
        drafts.extend((!holds).then(|| refusal(cause, at, message, help)))
    };
    require(
        Cause::new("bundle-unnamed"),
        name.non_empty().is_some(),
        listing.node.get("schema"),
        "a bundle has no name",
        "set its `name`",
    );
    let Ok(value) = listing.properties("olm.package").exactly_one() else {
        require(
            Cause::new("bundle-package-property-count"),
            false,
            name,
            "a bundle must have exactly one `olm.package` property",
            "render it again with opm",
        );
        return drafts;
    };
    let [package, version, release] =
        ["packageName", "version", "release"].map(|field| value.get(field));
    require(
        Cause::new("bundle-of-other-package"),
        ["", catalog.name].contains(&package.text()) || catalog.name.is_empty(),
        package,
        "the `olm.package` property names another package",
        "make the two agree",
    );
    let parsed = Version::parse(version.text());
    require(
        Cause::new("bundle-version-malformed"),
        parsed.is_ok() || version.text().is_empty(),
        version,
        "the version is not strict semver",
        "write three numbers, with no `v`",
    );
    if let Some(text) = release.non_empty() {
        let expected = format!("{}-v{}-{text}", catalog.name, version.text());
        require(
            Cause::new("bundle-release-malformed"),
            Prerelease::new(text).is_ok(),
            release,
            "the release is malformed",
            "write it as a semver pre-release is written",
        );
        require(
            Cause::new("bundle-name-off-release"),
            name.text() == expected,
            name,
            "the name does not follow from the version and the release",
            &format!("name it `{expected}`"),
        );
        require(
            Cause::new("bundle-release-with-build"),
            !parsed.is_ok_and(|version| !version.build.is_empty()),
            version,
            "a version with a release cannot have build metadata",
            "remove one",
        );
    }
    drafts
}
