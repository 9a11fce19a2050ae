//! The evidence of the tag under which the registry holds the image.

use semver::Version;

use super::{Outcome, by_label, is_numbered_like_package, old_binary};
use crate::kube::{Image, Standing, Tag};
use crate::operator::inspection::{Inspection, Tags};
use crate::rules::prelude::*;

/// Also weighs the image's labels, which come from the registry too.
pub fn judge(cx: &Context, image: Image, version: &Version) -> Outcome {
    // The reference says by itself which release it is of, and the registry can add nothing.
    let names_other_version = image
        .tag
        .is_some_and(|tag| tag.has_version() && !tag.names(version));
    if names_other_version {
        return Outcome::NotApplicable;
    }
    let Some(Inspection::Found(found)) = cx.inspection(image.text()) else {
        return Outcome::NotApplicable;
    };

    let by_tags = match cx.release_tags() {
        Some(tags) => judge_by_tags(cx, image, version, tags),
        None => Outcome::NotApplicable,
    };
    if let Outcome::Stale(_) = by_tags {
        return by_tags;
    }
    // This release's tag may have been put on an old build, whose label gives it away.
    match by_label::judge(cx, image, version, found) {
        Outcome::NotApplicable => by_tags,
        decided => decided,
    }
}

fn judge_by_tags(cx: &Context, image: Image, version: &Version, tags: &Tags) -> Outcome {
    let Some(tag) = tags.pointing.as_deref().map(Tag) else {
        return Outcome::NotApplicable;
    };
    let Some(standing) = tag.standing(version) else {
        return Outcome::NotApplicable;
    };
    if standing == Standing::Same {
        return Outcome::Current;
    }

    let has_own_tag = tags.own.is_some();
    if standing.is_older() && has_own_tag {
        // This release was built, and an older one runs.
        return Outcome::stale(describe(cx, image, version, tag, tags));
    }
    // A later tag, with none for this release, is what images with their own numbers look like.
    let is_suspect = standing.is_older() || has_own_tag;
    if is_suspect && is_numbered_like_package(cx, tag, version) {
        return Outcome::stale(describe(cx, image, version, tag, tags).severity(Warning));
    }
    Outcome::NotApplicable
}

fn describe(cx: &Context, image: Image, version: &Version, tag: Tag, tags: &Tags) -> Draft {
    let message = format!(
        "version {version} runs the image that is tagged `{}`",
        tag.text()
    );
    let help = match &tags.own {
        Some(own) => format!("pin the digest of the tag `{own}`"),
        None => "build and run this release's image".to_owned(),
    };
    old_binary(cx, image, message, &help)
        .label("the registry knows this as another release")
        .related(cx.operator.version_node, "the bundle's version")
}
