use semver::Version;

use super::{earlier_release_running, retagging};
use crate::kube::{Image, Standing, Tag, numbers};
use crate::olm::folder_version;
use crate::operator::Operator;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "stale-image",
    severity: Error,
    summary: "The operator's image is of another release than the bundle",
    doc: "\
An old binary runs with the new release's RBAC and CRDs, and fails wherever they no longer fit.

Only the operator's own image is compared, by its numbers: a `v`, zero padding, a word before or after, and a tag of
major.minor alone are all the same release. A differing number is not enough; there must be a second witness.

| Evidence | Severity |
| --- | --- |
| The tag agrees with the folder's name, and `spec.version` does not | error |
| The `containerImage` annotation names this version, and the deployment an older tag of that repository | error |
| The deployment runs the digest of an earlier minor or major release, and the annotation's tag names this one | error |
| It runs an earlier release's digest, and the annotation, its own tag or its `relatedImages` entry has moved on | warning |
| Recent bundles track their version, or it is a chart, and this tag is a minor or major behind, or is a development build | warning |
| The tag is a patch behind, or an earlier digest is kept, and nothing disagrees: a reissued bundle looks like this | note |

With `--inspect-images` the registry is the witness, and a digest that is this release's tag is cleared.

| Evidence | Severity |
| --- | --- |
| The digest is that of an earlier release's tag, and this release's tag points elsewhere | error |
| The digest is that of another release's tag, and this release has no tag or is the older of the two | warning |
| The image's version label names an earlier release, and is not inherited from a base image | warning |

A digest that no earlier bundle runs, and a package that numbers its images apart, are counted as skipped.

Where a release repackages an old image on purpose, set the CSV annotation `olmscan/repackaged-in` to that version.",
    requires: &[],
    check: Check::Install(check),
};

const EFFECT: &str =
    "the old binary runs with this release's RBAC and CRDs, and fails wherever they no longer fit";

/// Its value is the version that it speaks for, so that a copy in the next release says nothing.
const REPACKAGED: &str = "olmscan/repackaged-in";

fn check(cx: &Context, out: &mut Verdict) {
    let claim = cx
        .operator
        .bundle()
        .and_then(|bundle| bundle.csv.annotation(REPACKAGED).existing());
    let draft = judge(cx).unwrap_or_else(|reason| {
        out.skip(reason);
        None
    });
    out.extend(draft.map(|draft| {
        draft
            .intended_if(claim.is_some_and(|claim| claim.text() == cx.operator.version_node.text()))
    }));
}

fn judge(cx: &Context) -> Result<Option<Draft>, &'static str> {
    let Some(image) = cx.operator.own_image() else {
        return Ok(None);
    };
    let version = cx
        .operator
        .version
        .as_ref()
        .ok_or("there is no semver version to compare with")?;
    let is_undecided = image
        .tag
        .is_none_or(|tag| !tag.has_version() || tag.names(version));
    if let Some(verdict) =
        super::registry_evidence::judge(cx, image, version).filter(|_| is_undecided)
    {
        let draft = verdict.map(|draft| {
            draft
                .related(cx.operator.version_node, "the bundle's version")
                .modes(cx.operator.modes().to_vec())
                .effect(EFFECT)
        });
        return Ok(draft.or_else(|| left_behind(cx, image, version)));
    }
    let by_tag = image
        .tag
        .filter(|tag| tag.has_version() && !tag.is_floating())
        .map(|tag| by_tag(cx, image, tag, version));
    match (by_tag, earlier_release_running(cx, &image)) {
        (Some(Ok(Some(draft))), _) => Ok(Some(draft)),
        (_, Some(earlier)) => Ok(Some(by_digest(cx, image, earlier, version))),
        (Some(Ok(None)), None) => Ok(left_behind(cx, image, version)),
        (Some(Err(reason)), None) => Err(reason),
        (None, None) if image.is_floating() => Ok(None),
        (None, None) => Err("a digest or commit that no earlier bundle runs names no release"),
    }
}

fn stale(cx: &Context, image: Image, version: &Version) -> Draft {
    let message = format!(
        "version {version} runs the image `{}:{}`",
        image.name(),
        image.short()
    );
    Draft::new(image.node, message, "run this release's image")
        .label("this is what runs")
        .related(cx.operator.version_node, "the bundle's version")
        .modes(cx.operator.modes().iter().copied())
        .effect(EFFECT)
}

fn image_line(reference: &str) -> String {
    format!("image: {}", scalar(reference))
}

/// The annotation, when it names this version in the repository of `image`.
fn current_annotation<'a>(cx: &Context<'a>, image: &Image, version: &Version) -> Option<Image<'a>> {
    let annotated = cx
        .operator
        .annotated_image()
        .filter(|annotated| annotated.shares_repository(image));
    annotated.filter(|annotated| {
        annotated
            .tag
            .is_some_and(|tag| tag.names(version) && !tag.is_floating())
    })
}

fn by_tag(
    cx: &Context,
    image: Image,
    tag: Tag,
    version: &Version,
) -> Result<Option<Draft>, &'static str> {
    let Some(standing) = tag
        .standing(version)
        .filter(|&standing| standing != Standing::Same)
    else {
        return Ok(None);
    };
    let folder = cx.operator.folder_name().and_then(folder_version);
    if let Some(folder) =
        folder.filter(|folder| numbers(folder) != numbers(version) && tag.names(folder))
    {
        let message =
            format!("the CSV says version {version}, but its folder and its image are {folder}");
        let draft = Draft::new(
            cx.operator.version_node,
            message,
            "correct the version, and the CSV's name with it",
        );
        let draft = draft
            .related(image.node, "the image agrees with the folder")
            .yaml(format!("version: {folder}"));
        return Ok(Some(draft.effect(format!(
            "OLM takes this release for {version}, and orders upgrades by that"
        ))));
    }
    if let Some(annotated) = current_annotation(cx, &image, version).filter(|_| standing.is_older())
    {
        let draft =
            stale(cx, image, version).related(annotated.node, "the annotation names this release");
        return Ok(Some(retagging::with_fix(
            draft.yaml(image_line(annotated.text())),
            image,
            annotated,
        )));
    }
    if !standing.is_older() || !version.pre.is_empty() {
        return Err("the tag is ahead of the version, or the bundle is a preview");
    }
    let witness = tracking_witness(cx, &image);
    // By Helm's convention, `appVersion` is the tag of the chart's image.
    let tracks = witness.is_some() || cx.operator.is_applied_directly();
    if !tracks && standing == Standing::Behind {
        return Err("nothing shows that the image is numbered like the bundle");
    }
    let severity = if !tracks || standing == Standing::PatchBehind {
        Note
    } else {
        Warning
    };
    let draft = stale(cx, image, version).severity(severity);
    let draft = draft.maybe_related(
        witness.map(|image| image.node),
        "earlier bundles run their own version",
    );
    Ok(Some(draft.yaml(image_line(&format!(
        "{}:{}",
        image.repository,
        tag.respelt(version)
    )))))
}

/// A recent image that matched its bundle, when most of the last three did. Packages change their scheme midway.
fn tracking_witness<'a>(cx: &Context<'a>, image: &Image) -> Option<Image<'a>> {
    let earlier = cx
        .predecessor()
        .into_iter()
        .chain(cx.earlier_versions())
        .unique_by(|operator| operator.name);
    let tagged = earlier.filter_map(|operator| {
        let image = operator.own_image()?;
        Some((image, image.tag?.standing(operator.version.as_ref()?)?))
    });
    let recent = tagged.take(3).collect_vec();
    let matching = recent.iter().filter(|(earlier, standing)| {
        *standing == Standing::Same && earlier.repository == image.repository
    });
    let matching = matching.map(|(earlier, _)| *earlier).collect_vec();
    matching
        .first()
        .copied()
        .filter(|_| matching.len() * 2 > recent.len())
}

fn by_digest<'a>(
    cx: &Context<'a>,
    image: Image<'a>,
    earlier: &Operator,
    version: &Version,
) -> Draft {
    let message = format!("version {version} runs the image of {}", earlier.release());
    let draft = Draft::new(image.node, message, "run this release's image")
        .label("this is what runs")
        .maybe_related(
            earlier.own_image().map(|image| image.node),
            format!("{} runs the same", earlier.release()),
        )
        .modes(cx.operator.modes().iter().copied())
        .effect(EFFECT);
    let Some(witness) = moved_on(cx, &image, earlier, version) else {
        return draft.severity(Note);
    };
    // A patch release is sometimes the same image tagged again, so only a larger step is proof.
    let is_large_step = earlier
        .version
        .as_ref()
        .is_some_and(|old| numbers(old)[..2] != numbers(version)[..2]);
    let is_proven = is_large_step
        && witness.digest.is_none()
        && current_annotation(cx, &image, version).is_some();
    let draft = draft.severity(if is_proven { Error } else { Warning });
    if witness.text() == image.text() {
        return draft.label("the tag has moved on, but the digest decides what runs");
    }
    let draft = draft
        .related(witness.node, "this has moved on")
        .yaml(image_line(witness.text()));
    retagging::with_fix(draft, image, witness)
}

/// Another mention of the operator's image that has changed since `earlier`, to something else than what runs.
fn moved_on<'a>(
    cx: &Context<'a>,
    image: &Image<'a>,
    earlier: &Operator,
    version: &Version,
) -> Option<Image<'a>> {
    let before = earlier
        .annotated_image()
        .into_iter()
        .chain(earlier.related_images())
        .chain(earlier.own_image())
        .collect_vec();
    let related = cx
        .operator
        .related_images()
        .filter(|other| other.shares_repository(image))
        .collect_vec();
    // A list that still holds the running image holds the others for other reasons.
    let is_listed = related.iter().any(|other| other.is_same_build(image));
    let mentions = cx
        .operator
        .annotated_image()
        .into_iter()
        .chain(related.into_iter().filter(|_| !is_listed))
        .chain([*image]);
    mentions
        .filter(|other| other.shares_repository(image))
        .find(|other| {
            let names_other_build = other.pin().is_some()
                && other.pin() != image.pin()
                && other.digest.is_some() == image.digest.is_some();
            let is_new = |tag: Tag| {
                tag.names(version) && !earlier.version.as_ref().is_some_and(|old| tag.names(old))
            };
            other.tag.is_some_and(is_new)
                || names_other_build && !before.iter().any(|old| old.is_same_build(other))
        })
}

/// Other containers of the operator's repository that a version bump missed.
fn left_behind(cx: &Context, image: Image, version: &Version) -> Option<Draft> {
    let is_behind = |other: &Image| {
        let tags = other
            .tag
            .zip(image.tag)
            .filter(|_| other.repository == image.repository);
        tags.is_some_and(|(theirs, ours)| {
            theirs.is_spelt_like(ours) && theirs.standing(version).is_some_and(Standing::is_older)
        })
    };
    let container = cx
        .operator
        .containers()
        .find(|container| is_behind(&container.image))?;
    let other = container.image;
    let draft =
        stale(cx, other, version).related(image.node, "this container runs the current release");
    let draft = draft.severity(Warning).yaml(image_line(image.text()));
    Some(retagging::with_fix_unless_meant(
        draft,
        container.name(),
        other,
        image,
    ))
}
