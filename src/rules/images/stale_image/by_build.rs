//! The evidence of the Go program in the image, which a trial has at hand.

use semver::Version;

use super::{Outcome, is_numbered_like_package, old_binary};
use crate::kube::{Image, Standing, Tag};
use crate::rules::images::is_tag_of;
use crate::rules::prelude::*;

/// `by_name` is what the image's tag and digest say. A warning or an error of theirs stands.
pub fn reconsider(cx: &Context, image: Image, version: &Version, by_name: Outcome) -> Outcome {
    if let Outcome::Stale(draft) = &by_name
        && draft.severity_under(&super::RULE) > Note
    {
        return by_name;
    }
    let Some(built) = cx.built_as() else {
        return by_name;
    };
    let release = Tag(&built.version);
    let standing = release.standing(version);
    if release.names(version) {
        return Outcome::Current;
    }
    if !matches!(standing, Some(Standing::PatchBehind | Standing::Behind))
        || !is_numbered_like_package(cx, release, version)
    {
        return by_name;
    }
    // A bundle that is numbered apart from its image names that image's own release in its tag.
    if image
        .tag
        .is_some_and(|tag| tag.release() == release.release())
    {
        return by_name;
    }
    let is_proven = built.is_of_module
        && standing == Some(Standing::Behind)
        && cx
            .earlier_versions()
            .any(|earlier| is_tag_of(release, earlier));
    let message = format!(
        "version {version} runs a program that was built as {}",
        built.version
    );
    let draft = old_binary(cx, image, message, "run this release's image")
        .severity(if is_proven { Error } else { Warning })
        .label("its Go build information says so")
        .related(cx.operator.version_node, "the bundle's version");
    Outcome::stale(draft)
}
