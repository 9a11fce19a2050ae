//! Containers that run the operator's image too, such as a webhook server, and that an update of
//! the version missed.

use semver::Version;

use super::{Outcome, image_line, old_tag};
use crate::kube::Image;
use crate::rules::images::retagging;
use crate::rules::prelude::*;

/// `current` is the operator's own image, which is known to be this release's.
pub fn judge(cx: &Context, current: Image, version: &Version) -> Outcome {
    let mut containers = cx.operator.containers();
    let Some(container) =
        containers.find(|container| is_left_behind(container.image, current, version))
    else {
        return Outcome::Current;
    };
    let stale = container.image;
    let draft = old_tag(cx, stale, version)
        .severity(Warning)
        .related(current.node, "this container runs the current release")
        .yaml(image_line(current.text()));
    let draft = retagging::with_fix_unless_meant(draft, container.name(), stale, current);
    Outcome::stale(draft)
}

fn is_left_behind(image: Image, current: Image, version: &Version) -> bool {
    let Some(tag) = image.tag else {
        return false;
    };
    let Some(current_tag) = current.tag else {
        return false;
    };
    image.repository == current.repository
        && tag.is_spelt_like(current_tag)
        && tag.is_older_than(version)
}
