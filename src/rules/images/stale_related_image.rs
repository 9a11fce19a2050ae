use std::cmp::Ordering;

use super::{earlier_release_running, stale_image};
use crate::kube::Image;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "stale-related-image",
    severity: Warning,
    summary: "An env value or a `relatedImages` entry names an old release of the operator's own image",
    doc: "\
An operator that starts helpers from its own image starts old ones. A disconnected cluster mirrors what `relatedImages`
lists, so it lacks the image that the deployment pulls.

Operands have their own versions and are not compared. Nor are old images that stand beside the current one in the
same list, since those are kept on purpose.",
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(own) = cx.operator.own_image() else {
        return;
    };
    let env = cx
        .operator
        .containers()
        .flat_map(|container| container.env());
    let env = env
        .map(|env| (env.name.text(), Image::read(env.value())))
        .collect_vec();
    let related = cx
        .operator
        .related_images()
        .map(|image| ("relatedImages", image))
        .collect_vec();
    for (mut mentions, effect) in [
        (
            env,
            "what the operator starts from this value runs an old release",
        ),
        (
            related,
            "a mirror made from this list lacks the image that the deployment pulls",
        ),
    ] {
        mentions.retain(|(_, image)| image.repository == own.repository);
        if mentions.iter().any(|(_, image)| image.is_same_build(&own)) {
            continue;
        }
        for (place, image) in mentions
            .into_iter()
            .filter(|(_, image)| is_older(cx, image, &own))
        {
            let message = format!(
                "`{place}` names `{}` of the operator's image, which runs as `{}`",
                image.short(),
                own.short()
            );
            let draft = Draft::new(image.node, message, "name the image that runs")
                .yaml(scalar(own.text()));
            let name = name_of(cx, place, image);
            let draft = super::retagging::with_fix_unless_meant(draft, name, image, own);
            out.report(
                draft
                    .about(place)
                    .related(own.node, "this is what runs")
                    .effect(effect)
                    .yields_to(&stale_image::RULE),
            );
        }
    }
}

fn is_older(cx: &Context, image: &Image, own: &Image) -> bool {
    match image.tag.zip(own.tag) {
        Some((tag, running)) if tag.has_version() => {
            tag.is_spelt_like(running) && tag.compare(running) == Some(Ordering::Less)
        }
        _ => earlier_release_running(cx, image).is_some(),
    }
}

/// The variable's name, or that of the entry in `relatedImages`.
fn name_of<'a>(cx: &Context<'a>, place: &'a str, image: Image) -> &'a str {
    let mut related = cx
        .operator
        .bundle()
        .into_iter()
        .flat_map(|bundle| bundle.csv.related_images());
    related
        .find(|entry| entry.image.node.extent().start == image.node.extent().start)
        .map_or(place, |entry| entry.name.text())
}
