use super::{earlier_release_running, stale_image};
use crate::kube::{Image, Standing};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "annotation-mismatch",
    severity: Warning,
    summary: "The `containerImage` annotation names another release than the deployment runs",
    doc: "\
Consoles, scanners and some mirroring tools take the annotation for the image that runs.

It is reported when it names the deployment's repository with other version numbers, or with the digest of an earlier
bundle. These are no mismatch: no tag, `latest`, another spelling of the same numbers, this version's tag against a
digest, and another repository. When the deployment is the stale side, `stale-image` reports it instead.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    let Some((annotated, image)) = cx.operator.annotated_image().zip(cx.operator.own_image())
    else {
        return;
    };
    let mut running = cx.operator.containers().map(|container| container.image);
    if !annotated.shares_repository(&image)
        || running.any(|running| running.is_same_build(&annotated))
    {
        return;
    }
    let earlier = earlier_release_running(cx, &annotated);
    if earlier.is_none() && !tag_disagrees(cx, &annotated, &image) {
        if annotated.digest.is_some() && image.digest.is_some() {
            out.skip("two digests that no earlier bundle runs may be one release");
        }
        return;
    }
    let message = format!(
        "the annotation names `{}`, but the deployment runs `{}`",
        annotated.short(),
        image.short()
    );
    let draft = Draft::new(annotated.node, message, "name the image that runs")
        .related(image.node, "this is what runs")
        .maybe_related(
            earlier
                .and_then(Operator::own_image)
                .map(|image| image.node),
            "an earlier release ran it",
        )
        .effect("consoles and scanners show an image that is not the one installed")
        .yaml(format!("containerImage: {}", scalar(image.text())));
    // An annotation that is ahead may be the side that is right.
    let is_behind = earlier.is_some()
        || annotated
            .tag
            .zip(image.tag)
            .is_none_or(|(tag, running)| tag.compare(running) == Some(std::cmp::Ordering::Less));
    let draft = if is_behind {
        super::retagging::with_fix(draft, annotated, image)
    } else {
        draft
    };
    out.report(draft.yields_to(&stale_image::RULE));
}

fn tag_disagrees(cx: &Context, annotated: &Image, image: &Image) -> bool {
    let Some(tag) = annotated
        .tag
        .filter(|tag| !tag.is_floating() && !image.is_floating())
    else {
        return false;
    };
    if let Some(order) = image.tag.and_then(|running| tag.compare(running)) {
        return order.is_ne();
    }
    // Against a digest, a tag is wrong when it was the predecessor's and the digest has changed since.
    let is_behind = cx
        .operator
        .version
        .as_ref()
        .and_then(|version| tag.standing(version))
        .is_some_and(Standing::is_older);
    let was_left = cx.predecessor().is_some_and(|previous| {
        previous
            .version
            .as_ref()
            .is_some_and(|version| tag.names(version))
            && previous
                .own_image()
                .is_some_and(|old| old.digest.is_some() && old.digest != image.digest)
    });
    is_behind && was_left && image.digest.is_some()
}
