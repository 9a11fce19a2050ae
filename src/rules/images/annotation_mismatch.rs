use std::cmp::Ordering;

use super::{
    NOT_COMPARABLE, earlier_release_running, is_comparable, is_run, is_tag_of, retagging,
    stale_image,
};
use crate::kube::{Image, Tag};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "annotation-mismatch",
    class: Class::Fault,
    severity: Warning,
    summary: "The `containerImage` annotation names another release than the deployment runs",
    doc: "\
Consoles, scanners and some mirroring tools take the annotation for the image that runs.

The annotation is reported when it names the deployment's repository with other version numbers, or
with the digest of an earlier bundle. It is accepted when it has no tag or the tag `latest`, spells
the same numbers in another way, has this version's tag where the deployment has a digest, or names
another repository.

When it is the deployment that is out of date, `stale-image` reports that instead.",
    sources: &[],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    let Some(annotated) = cx.operator.annotated_image() else {
        return;
    };
    let Some(running) = cx.operator.own_image() else {
        return;
    };
    if !annotated.shares_repository(&running) || is_run(cx.operator, annotated) {
        return;
    }

    let earlier = earlier_release_running(cx, annotated);
    if earlier.is_none() && !tag_disagrees(cx, annotated, running) {
        if !is_comparable(cx.operator, annotated, running) {
            out.skip(NOT_COMPARABLE);
        }
        return;
    }

    // An annotation that is ahead may be the side that is right, so nothing is copied over it.
    let draft = if earlier.is_some() || is_behind(annotated, running) {
        let draft = describe(annotated, running, earlier, "name the image that runs")
            .yaml(format!("containerImage: {}", scalar(running.text())));
        retagging::with_fix(draft, annotated, running)
    } else {
        let help = "find out which of the two is this release's image, and put it in both places";
        describe(annotated, running, earlier, help)
    };
    out.report(draft.yields_to(&stale_image::RULE));
}

fn tag_disagrees(cx: &Context, annotated: Image, running: Image) -> bool {
    let Some(tag) = annotated.tag else {
        return false;
    };
    if tag.is_floating() || running.is_floating() {
        return false;
    }
    match running.tag.and_then(|running_tag| tag.compare(running_tag)) {
        Some(order) => order.is_ne(),
        None => is_left_from_predecessor(cx, tag, running),
    }
}

/// Against a digest, a tag is wrong when it is the predecessor's and the digest has changed since.
fn is_left_from_predecessor(cx: &Context, tag: Tag, running: Image) -> bool {
    let Some(version) = &cx.operator.version else {
        return false;
    };
    if running.digest.is_none() || !tag.is_older_than(version) {
        return false;
    }
    let Some(previous) = cx.predecessor() else {
        return false;
    };
    let previous_digest = previous.own_image().and_then(|image| image.digest);
    is_tag_of(tag, previous) && previous_digest.is_some() && previous_digest != running.digest
}

/// Whether an annotation that disagrees is the older of the two.
fn is_behind(annotated: Image, running: Image) -> bool {
    match (annotated.tag, running.tag) {
        (Some(tag), Some(running_tag)) => tag.compare(running_tag) == Some(Ordering::Less),
        // Against a bare digest, only an older tag disagrees.
        _ => true,
    }
}

fn describe(annotated: Image, running: Image, earlier: Option<&Operator>, help: &str) -> Draft {
    let message = format!(
        "the `containerImage` annotation names `{}`, but the deployment runs `{}`",
        annotated.short(),
        running.short()
    );
    let earlier_image = earlier.and_then(Operator::own_image);
    Draft::new(annotated.node, message, help)
        .related(running.node, "this is what runs")
        .maybe_related(
            earlier_image.map(|image| image.node),
            "an earlier release ran the annotation's image",
        )
        .effect("consoles and scanners show an image that is not the one installed")
}
