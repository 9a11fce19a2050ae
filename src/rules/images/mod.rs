pub(super) mod annotation_mismatch;
pub(super) mod floating_tag;
pub(super) mod image_missing;
pub(super) mod image_platform_missing;
pub(super) mod image_reference_invalid;
pub(super) mod retired_image;
pub(super) mod stale_image;
pub(super) mod stale_related_image;

mod registry_evidence;
mod retagging;

use itertools::Itertools;

use super::{Context, Family};
use crate::kube::{Image, numbers};
use crate::operator::Operator;
use crate::operator::inspection::Inspection;

pub const FAMILY: Family = Family {
    title: "Images",
    profiles: &[],
    rules: &[
        &stale_image::RULE,
        &annotation_mismatch::RULE,
        &stale_related_image::RULE,
        &floating_tag::RULE,
        &image_reference_invalid::RULE,
        &retired_image::RULE,
        &image_missing::RULE,
        &image_platform_missing::RULE,
    ],
};

/// The earlier release whose operator ran the same digest or commit. Variants and previews of one release don't count.
fn earlier_release_running<'a>(cx: &Context<'a>, image: &Image) -> Option<&'a Operator<'a>> {
    let release = |operator: &Operator| operator.version.as_ref().map(numbers);
    let pin = image.pin()?;
    let named = cx
        .predecessor()
        .filter(|previous| previous.own_image().and_then(|image| image.pin()) == Some(pin));
    cx.lineage()
        .first_to_run(pin, &cx.operator.version)
        .or(named)
        .filter(|earlier| release(earlier) < release(cx.operator))
}

/// Each image that a registry was asked about, whether a container runs it, and the answer.
fn inspected<'a>(cx: &Context<'a>) -> impl Iterator<Item = (Image<'a>, bool, &'a Inspection)> {
    let running = cx
        .operator
        .containers()
        .map(|container| (container.image, true));
    let images = running
        .chain(cx.operator.related_images().map(|image| (image, false)))
        .unique_by(|(image, _)| image.text());
    images.filter_map(|(image, is_run)| Some((image, is_run, cx.inspection(image.text())?)))
}
