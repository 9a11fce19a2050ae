//! The part of `stale-image` that rests on what the registry says.

use semver::Version;

use crate::kube::{Image, Standing, Tag, numbers};
use crate::operator::inspection::{Found, Inspection, Tags};
use crate::rules::prelude::*;

const VERSION_LABELS: [&str; 2] = ["org.opencontainers.image.version", "version"];
const NAME_LABELS: [&str; 4] = [
    "name",
    "com.redhat.component",
    "org.opencontainers.image.title",
    "org.opencontainers.image.ref.name",
];

/// `None` when the registry has nothing to say, and `Some(None)` when it vouches for the image.
pub fn judge(cx: &Context, image: Image, version: &Version) -> Option<Option<Draft>> {
    let Inspection::Found(found) = cx.inspection(image.text())? else {
        return None;
    };
    let tags = cx.release_tags();
    let pointing = tags.and_then(|tags| tags.pointing.as_deref()).map(Tag);
    let is_vouched_for = pointing.is_some_and(|tag| tag.names(version));
    let by_tag = || {
        by_other_tag(
            cx,
            image,
            pointing.filter(|_| !is_vouched_for)?,
            tags?,
            version,
        )
    };
    by_tag()
        .or_else(|| by_label(cx, image, found, tags, version))
        .map(Some)
        .or(is_vouched_for.then_some(None))
}

fn is_earlier_bundle(cx: &Context, tag: Tag) -> bool {
    cx.earlier_versions().any(|operator| {
        operator
            .version
            .as_ref()
            .is_some_and(|version| tag.names(version))
    })
}

fn by_other_tag(
    cx: &Context,
    image: Image,
    tag: Tag,
    tags: &Tags,
    version: &Version,
) -> Option<Draft> {
    let standing = tag.standing(version)?;
    let is_same_scheme = is_earlier_bundle(cx, tag) || tag.release()?[0] == version.major;
    let severity = match &tags.own {
        Some(_) if standing.is_older() => Error,
        _ if !is_same_scheme || tags.own.is_none() && standing == Standing::Ahead => return None,
        _ => Warning,
    };
    let help = tags
        .own
        .as_ref()
        .map_or("build and run this release's image".into(), |own| {
            format!("pin the digest of the tag `{own}`")
        });
    let draft = Draft::new(
        image.node,
        format!(
            "version {version} runs the image that is tagged `{}`",
            tag.0
        ),
        help,
    );
    Some(
        draft
            .label("the registry knows this as another release")
            .severity(severity),
    )
}

fn version_label(image: &Found) -> impl Iterator<Item = (&'static str, Tag<'_>)> {
    VERSION_LABELS
        .into_iter()
        .filter_map(|key| Some((key, Tag(image.labels.get(key)?))))
}

/// A base image's labels are inherited, so the label must name a release of this operator's.
fn by_label(
    cx: &Context,
    image: Image,
    found: &Found,
    tags: Option<&Tags>,
    version: &Version,
) -> Option<Draft> {
    if version_label(found).any(|(_, label)| label.names(version)) {
        return None;
    }
    let names = NAME_LABELS
        .iter()
        .filter_map(|key| found.labels.get(*key))
        .map(|name| name.to_ascii_lowercase())
        .collect_vec();
    let own_words = image
        .name()
        .split(['-', '_'])
        .chain(cx.operator.package.split('-'))
        .filter(|word| word.len() > 2 && !word.starts_with("ubi") && !word.starts_with("rhel"));
    let is_own = |name: &String| {
        name.ends_with(image.name())
            || own_words
                .clone()
                .any(|word| word != "operator" && name.contains(word))
    };
    if !names.is_empty() && !names.iter().any(is_own) {
        return None;
    }
    let (key, label) = version_label(found).find(|(_, label)| {
        label
            .standing(version)
            .is_some_and(|standing| standing != Standing::Unfinished && standing.is_older())
    })?;
    let release = label.release()?;
    // A label that was written once into the Dockerfile is the same on different builds.
    let previous = cx.predecessor().and_then(|operator| {
        cx.package
            .inspected
            .as_ref()?
            .found(operator.own_image()?.text())
            .zip(operator.version.as_ref())
    });
    let is_constant = previous.is_some_and(|(other, theirs)| {
        other.digests != found.digests
            && other.labels.get(key) == found.labels.get(key)
            && numbers(theirs) != release
    });
    let is_release = is_earlier_bundle(cx, label)
        || tags.is_some_and(|tags| tags.releases.contains(&release))
        || release[0] == version.major;
    let is_numbered_apart = image
        .tag
        .is_some_and(|tag| tag.has_version() && !tag.names(version));
    let draft = Draft::new(
        image.node,
        format!(
            "version {version} runs an image whose label `{key}` says {}",
            label.0
        ),
        "run this release's image, or correct the label",
    );
    (is_release && !is_constant && !is_numbered_apart).then(|| draft.severity(Warning))
}
