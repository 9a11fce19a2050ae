//! The evidence of the version label in the image's config.
//!
//! An image inherits the labels of its base image, and a Dockerfile may set a version once and for
//! all. So a label counts only when it shows signs of following the operator's releases.

use semver::Version;

use super::{Outcome, is_numbered_like_package, old_binary};
use crate::kube::{Image, Standing, Tag, numbers};
use crate::operator::inspection::{Found, Inspection};
use crate::rules::prelude::*;

/// The OCI's key, and the one that Red Hat's images have.
const VERSION_LABELS: [&str; 2] = ["org.opencontainers.image.version", "version"];
/// The labels that say what an image is of.
const NAME_LABELS: [&str; 4] = [
    "name",
    "com.redhat.component",
    "org.opencontainers.image.title",
    "org.opencontainers.image.ref.name",
];
/// An image such as `demo-operator-rhel9` shares these with the name of Red Hat's base images.
/// The list is fitted, and has no other source.
const BASE_IMAGE_PREFIXES: [&str; 2] = ["ubi", "rhel"];
/// A shorter word turns up in any name by chance.
const SHORTEST_TELLING_WORD: usize = 3;

#[derive(Clone, Copy)]
struct VersionLabel<'a> {
    key: &'static str,
    /// It is as free in its spelling as a tag, and is read like one.
    value: Tag<'a>,
}

/// A label never proves that the image is current, so the outcome is stale or not applicable.
pub fn judge(cx: &Context, image: Image, version: &Version, found: &Found) -> Outcome {
    if version_labels(found).any(|label| label.value.names(version)) {
        return Outcome::NotApplicable;
    }
    let Some(label) = version_labels(found).find(|label| is_behind(label.value, version)) else {
        return Outcome::NotApplicable;
    };
    if has_labels_of_base_image(cx.operator, image, found)
        || !names_a_release(cx, label, version)
        || is_same_on_every_build(cx, label, found)
    {
        return Outcome::NotApplicable;
    }

    let message = format!(
        "version {version} runs an image whose label `{}` says {}",
        label.key,
        label.value.text()
    );
    let help = "run this release's image, or correct the label";
    let draft = old_binary(cx, image, message, help)
        .severity(Warning)
        .related(cx.operator.version_node, "the bundle's version");
    Outcome::stale(draft)
}

fn version_labels(found: &Found) -> impl Iterator<Item = VersionLabel<'_>> {
    VERSION_LABELS.into_iter().filter_map(|key| {
        let value = Tag(found.labels.get(key)?);
        Some(VersionLabel { key, value })
    })
}

/// A release candidate that is promoted keeps its label, so a preview of this version may be it.
fn is_behind(value: Tag, version: &Version) -> bool {
    matches!(
        value.standing(version),
        Some(Standing::PatchBehind | Standing::Behind)
    )
}

/// Whether the labels give names, and none of them is the operator's.
fn has_labels_of_base_image(operator: &Operator, image: Image, found: &Found) -> bool {
    let names = NAME_LABELS
        .iter()
        .filter_map(|&key| found.labels.get(key))
        .collect_vec();
    !names.is_empty() && !names.iter().any(|name| is_own_name(name, operator, image))
}

fn is_own_name(name: &str, operator: &Operator, image: Image) -> bool {
    let name = name.to_ascii_lowercase();
    if name.ends_with(image.name()) {
        return true;
    }
    let image_words = image.name().split(['-', '_']);
    let package_words = operator.package.split('-');
    image_words
        .chain(package_words)
        .any(|word| is_telling(word) && name.contains(word))
}

/// Whether a word would tell this operator's image from a base image.
fn is_telling(word: &str) -> bool {
    let is_of_base_image = BASE_IMAGE_PREFIXES
        .iter()
        .any(|prefix| word.starts_with(prefix));
    word.len() >= SHORTEST_TELLING_WORD && word != "operator" && !is_of_base_image
}

/// Whether the label is a whole version, of a kind that this operator has released.
fn names_a_release(cx: &Context, label: VersionLabel, version: &Version) -> bool {
    let Some(release) = label.value.release() else {
        return false;
    };
    let is_tagged = cx
        .release_tags()
        .is_some_and(|tags| tags.releases.contains(&release));
    is_tagged || is_numbered_like_package(cx, label.value, version)
}

/// Whether the predecessor runs another build with the same label, which is not its version either.
fn is_same_on_every_build(cx: &Context, label: VersionLabel, found: &Found) -> bool {
    let Some(previous) = cx.predecessor() else {
        return false;
    };
    let Some(previous_version) = &previous.version else {
        return false;
    };
    let Some(previous_image) = previous.own_image() else {
        return false;
    };
    let Some(Inspection::Found(previous_build)) = cx.inspection(previous_image.text()) else {
        return false;
    };
    previous_build.digests != found.digests
        && previous_build.labels.get(label.key) == found.labels.get(label.key)
        && label.value.release() != Some(numbers(previous_version))
}
