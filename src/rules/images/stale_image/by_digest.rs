//! The evidence of a digest, or a commit, that an earlier release ran too.

use semver::Version;

use super::{Outcome, current_annotation, image_line, old_binary};
use crate::kube::Image;
use crate::rules::images::{earlier_release_running, is_tag_of, retagging};
use crate::rules::prelude::*;

pub fn judge<'a>(cx: &Context<'a>, image: Image<'a>, version: &Version) -> Outcome {
    let Some(earlier) = earlier_release_running(cx, image) else {
        return Outcome::NotApplicable;
    };
    let draft = describe(cx, image, version, earlier);
    let Some(updated) = updated_mention(cx.operator, image, earlier) else {
        // Nothing shows that another image was meant, so the bundle may just be reissued.
        return Outcome::stale(draft.severity(Note));
    };

    // A patch release is sometimes the same image tagged again, so only a larger step is proof.
    let is_proven = is_other_minor(earlier, version)
        && updated.digest.is_none()
        && current_annotation(cx, image, version).is_some();
    let draft = draft.severity(if is_proven { Error } else { Warning });

    if updated.text() == image.text() {
        return Outcome::stale(draft.label("the tag is new, but the digest decides what runs"));
    }
    let draft = draft
        .related(updated.node, "this was updated")
        .yaml(image_line(updated.text()));
    Outcome::stale(retagging::with_fix(draft, image, updated))
}

fn describe(cx: &Context, image: Image, version: &Version, earlier: &Operator) -> Draft {
    let release = earlier.release();
    let message = format!("version {version} runs the image of {release}");
    old_binary(cx, image, message, "run this release's image")
        .label("this is what runs")
        .maybe_related(
            earlier.own_image().map(|image| image.node),
            format!("{release} runs the same"),
        )
}

fn is_other_minor(earlier: &Operator, version: &Version) -> bool {
    let old = earlier.version.as_ref();
    old.is_some_and(|old| old.major != version.major || old.minor != version.minor)
}

/// A reference to the operator's image that was updated since `earlier`, while what runs was not.
fn updated_mention<'a>(
    operator: &Operator<'a>,
    image: Image<'a>,
    earlier: &Operator,
) -> Option<Image<'a>> {
    mentions(operator, image).into_iter().find(|&mention| {
        has_new_tag(mention, operator, earlier) || is_new_build(mention, image, earlier)
    })
}

/// The references to the repository of `image`, the most telling first.
fn mentions<'a>(operator: &Operator<'a>, image: Image<'a>) -> Vec<Image<'a>> {
    let related = operator
        .related_images()
        .filter(|related| related.shares_repository(&image))
        .collect_vec();

    let mut mentions = Vec::new();
    if let Some(annotated) = operator.annotated_image()
        && annotated.shares_repository(&image)
    {
        mentions.push(annotated);
    }
    // A list that still holds the running image holds the others for other reasons.
    if !related.iter().any(|related| related.is_same_build(&image)) {
        mentions.extend(related);
    }
    // It may have a new tag beside its old digest.
    mentions.push(image);
    mentions
}

/// A tag such as `1.2` may name both releases, and then is not new.
fn has_new_tag(mention: Image, operator: &Operator, earlier: &Operator) -> bool {
    mention
        .tag
        .is_some_and(|tag| is_tag_of(tag, operator) && !is_tag_of(tag, earlier))
}

/// Whether `mention` pins a build that does not run, and that `earlier` did not know of.
fn is_new_build(mention: Image, running: Image, earlier: &Operator) -> bool {
    // A digest and a commit may well be one build.
    let is_pinned_alike = mention.digest.is_some() == running.digest.is_some();
    if !is_pinned_alike || mention.pin().is_none() || mention.pin() == running.pin() {
        return false;
    }
    let mut known = itertools::chain!(
        earlier.annotated_image(),
        earlier.related_images(),
        earlier.own_image()
    );
    !known.any(|old| old.is_same_build(&mention))
}
