//! Rules about the images that an operator runs, and the other places that name them.

pub(super) mod annotation_mismatch;
pub(super) mod floating_tag;
pub(super) mod image_missing;
pub(super) mod image_not_related;
pub(super) mod image_platform_missing;
pub(super) mod image_reference_invalid;
pub(super) mod retired_image;
pub(super) mod stale_image;
pub(super) mod stale_related_image;

mod retagging;

use itertools::Itertools;

use super::{Context, Family};
use crate::kube::{Image, Tag, numbers};
use crate::operator::Operator;
use crate::operator::inspection::Inspection;

pub const FAMILY: Family = Family {
    title: "Images",
    profiles: &[],
    rules: &[
        &stale_image::RULE,
        &annotation_mismatch::RULE,
        &stale_related_image::RULE,
        &image_not_related::RULE,
        &floating_tag::RULE,
        &image_reference_invalid::RULE,
        &retired_image::RULE,
        &image_missing::RULE,
        &image_platform_missing::RULE,
    ],
};

/// The reason to skip when [`is_comparable`] is false.
const NOT_COMPARABLE: &str =
    "the operator's image is named in two ways, and a digest or commit does not show its release";

/// The earlier release whose operator ran the same digest or commit as `image`.
fn earlier_release_running<'a>(cx: &Context<'a>, image: Image) -> Option<&'a Operator<'a>> {
    let pin = image.pin()?;
    let earlier = cx
        .lineage()
        .first_to_run(pin, cx.operator.rank())
        // The user may name a predecessor that is not among the package's versions.
        .or_else(|| cx.predecessor().filter(|previous| runs(previous, pin)))?;
    // Previews and rebuilds of one release may well share an image.
    if release_numbers(earlier) < release_numbers(cx.operator) {
        Some(earlier)
    } else {
        None
    }
}

fn runs(operator: &Operator, pin: &str) -> bool {
    let image = operator.own_image();
    image.is_some_and(|image| image.pin() == Some(pin))
}

fn release_numbers(operator: &Operator) -> Option<[u64; 3]> {
    operator.version.as_ref().map(numbers)
}

/// Whether the references alone show if `mention` is of the same release as what runs. It is meant
/// for two references to one repository that are not known to be one build.
fn is_comparable(operator: &Operator, mention: Image, running: Image) -> bool {
    // What floats is of no release, so there is nothing to disagree with.
    if mention.is_floating() || running.is_floating() {
        return true;
    }
    // One release has a digest for its index, and another for each platform.
    if mention.digest.is_some() && running.digest.is_some() {
        return false;
    }
    let Some(tag) = mention.tag else {
        return false;
    };
    let have_versions = tag.has_version() && running.tag.is_some_and(Tag::has_version);
    have_versions || is_tag_of(tag, operator)
}

/// Whether any of the operator's containers runs this build.
fn is_run(operator: &Operator, image: Image) -> bool {
    let mut containers = operator.containers();
    containers.any(|container| container.image.is_same_build(&image))
}

/// Whether a tag is that of an operator's version.
fn is_tag_of(tag: Tag, operator: &Operator) -> bool {
    let version = operator.version.as_ref();
    version.is_some_and(|version| tag.names(version))
}

/// An image, with what its registry says of it.
struct InspectedImage<'a> {
    image: Image<'a>,
    /// A container runs it. Otherwise it is only in `relatedImages`.
    is_run: bool,
    inspection: &'a Inspection,
}

/// The containers' images and the related ones, each once. [`Context`] records a skip for any that
/// its registry would not show.
fn inspected_images<'a>(cx: &Context<'a>) -> Vec<InspectedImage<'a>> {
    let running = cx
        .operator
        .containers()
        .map(|container| container.image)
        .collect_vec();
    let all = running.iter().copied().chain(cx.operator.related_images());

    let mut inspected = Vec::new();
    for image in all.unique_by(Image::text) {
        if let Some(inspection) = cx.inspection(image.text()) {
            inspected.push(InspectedImage {
                image,
                is_run: running.iter().any(|other| other.text() == image.text()),
                inspection,
            });
        }
    }
    inspected
}
