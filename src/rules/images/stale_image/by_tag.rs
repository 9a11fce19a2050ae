//! The evidence of the version in the image's tag.

use std::cmp::Ordering;

use semver::Version;

use super::{Outcome, current_annotation, image_line, is_numbered_like_package, old_tag};
use crate::kube::{Image, Standing, Tag, numbers};
use crate::olm::folder_version;
use crate::rules::images::{is_run, retagging};
use crate::rules::prelude::*;

/// How many earlier bundles show how a package numbers its images. Packages change their scheme
/// midway, so only the latest count, and with three, one slip among them is outvoted. The number is
/// fitted, and has no other source.
const RECENT_BUNDLES: usize = 3;

pub fn judge(cx: &Context, image: Image, version: &Version) -> Outcome {
    let Some(tag) = image.tag.filter(|tag| !tag.is_floating()) else {
        return Outcome::NotApplicable;
    };
    let Some(standing) = tag.standing(version) else {
        return Outcome::NotApplicable;
    };
    if standing == Standing::Same {
        return Outcome::Current;
    }

    if let Some(folder) = cx.operator.folder_name().and_then(folder_version)
        && numbers(&folder) != numbers(version)
        && tag.names(&folder)
    {
        return Outcome::stale(wrong_version(cx, image, version, &folder));
    }
    if standing == Standing::Ahead {
        return Outcome::Inconclusive("the image's tag is ahead of the bundle's version");
    }
    if let Some(annotated) = current_annotation(cx, image, version) {
        return Outcome::stale(behind_annotation(cx, image, version, annotated));
    }
    if let Some(draft) = behind_a_witness(cx, image, tag, version) {
        return Outcome::stale(draft);
    }
    if !version.pre.is_empty() {
        return Outcome::Inconclusive("a preview's image may be tagged with an earlier version");
    }
    judge_by_habit(cx, image, tag, standing, version)
}

/// The tag is older, and nothing else in the bundle disagrees with it. So it is a fault only in a
/// package whose images follow its versions.
fn judge_by_habit(
    cx: &Context,
    image: Image,
    tag: Tag,
    standing: Standing,
    version: &Version,
) -> Outcome {
    let precedent = recent_matching_image(cx, image);
    // By Helm's convention, `appVersion` is the tag of the chart's image.
    let follows_version = precedent.is_some() || cx.operator.is_applied_directly();
    let severity = match standing {
        // A chart has its own `version` for a reissue, so `appVersion` is what runs.
        Standing::PatchBehind if cx.operator.is_applied_directly() => Warning,
        // A bundle that mends only its manifests gets a new patch number, and keeps its image.
        Standing::PatchBehind => Note,
        _ if follows_version => Warning,
        Standing::Unfinished => Note,
        _ => {
            return Outcome::Inconclusive(
                "nothing shows that the image is numbered like the bundle",
            );
        }
    };
    let expected = format!("{}:{}", image.repository, tag.respelt(version));
    let draft = old_tag(cx, image, version)
        .severity(severity)
        .maybe_related(
            precedent.map(|image| image.node),
            "earlier bundles run their own version",
        )
        .yaml(image_line(&expected));
    Outcome::stale(draft)
}

/// An earlier bundle's image, whose tag has a version.
struct EarlierImage<'a> {
    image: Image<'a>,
    /// Against the version of its own bundle.
    standing: Standing,
}

impl<'a> EarlierImage<'a> {
    fn of(operator: &Operator<'a>) -> Option<Self> {
        let image = operator.own_image()?;
        let standing = image.tag?.standing(operator.version.as_ref()?)?;
        Some(Self { image, standing })
    }
}

/// The latest image that was tagged with its bundle's version, if most of the recent ones were.
fn recent_matching_image<'a>(cx: &Context<'a>, image: Image) -> Option<Image<'a>> {
    // The user may name a predecessor that is not among the package's versions.
    let earlier_bundles = itertools::chain(cx.predecessor(), cx.earlier_versions());
    let recent = earlier_bundles
        .unique_by(|operator| operator.name)
        .filter_map(EarlierImage::of)
        .take(RECENT_BUNDLES)
        .collect_vec();
    let matching = recent
        .iter()
        .filter(|earlier| earlier.standing == Standing::Same)
        .filter(|earlier| earlier.image.repository == image.repository)
        .collect_vec();
    let is_majority = matching.len() * 2 > recent.len();
    if !is_majority {
        return None;
    }
    matching.first().map(|latest| latest.image)
}

/// The folder and the image agree, so it is `spec.version` that was left behind.
fn wrong_version(cx: &Context, image: Image, version: &Version, folder: &Version) -> Draft {
    let message =
        format!("the CSV says version {version}, but its folder and its image are {folder}");
    let help = "correct the version, and the CSV's name with it";
    let effect = format!("OLM takes this release for {version}, and orders upgrades by that");
    Draft::new(cx.operator.version_node, message, help)
        .related(image.node, "the image agrees with the folder")
        .yaml(format!("version: {folder}"))
        .effect(effect)
}

fn behind_annotation(cx: &Context, image: Image, version: &Version, annotated: Image) -> Draft {
    let draft = old_tag(cx, image, version)
        .related(annotated.node, "the annotation names this release")
        .yaml(image_line(annotated.text()));
    retagging::with_fix(draft, image, annotated)
}

/// The annotation, or a name that is not that of this version, shows that a later image was meant.
fn behind_a_witness(cx: &Context, image: Image, tag: Tag, version: &Version) -> Option<Draft> {
    let draft = || old_tag(cx, image, version).severity(Warning);
    if let Some(annotated) = cx.operator.annotated_image()
        && annotated.shares_repository(&image)
        && let Some(annotated_tag) = annotated.tag
        && !annotated_tag.is_floating()
        && annotated_tag.compare(tag) == Some(Ordering::Greater)
        && !is_run(cx.operator, annotated)
    {
        return Some(draft().related(annotated.node, "the annotation names a later release"));
    }
    let bundle = cx.operator.bundle()?;
    let (_, in_name) = bundle.name.split_once('.')?;
    let named = folder_version(in_name)?;
    let is_witness = numbers(&named) != numbers(version)
        && named.major == version.major
        && tag.is_older_than(&named)
        && is_numbered_like_package(cx, tag, version);
    is_witness.then(|| draft().related(bundle.name_node, "the name is of a later release"))
}
