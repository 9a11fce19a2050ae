use std::cmp::Ordering;

use super::{NOT_COMPARABLE, earlier_release_running, is_comparable, retagging, stale_image};
use crate::kube::{Container, Image};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "stale-related-image",
    class: Class::Fault,
    severity: Warning,
    summary: "An env value or a `relatedImages` entry names an old release of the operator's own \
              image",
    doc: "\
An operator that starts helper pods from an env value starts them from the old release. An old
entry in `relatedImages` shows a release step that was missed, and puts the old image into mirrors.

Other images, such as those of operands, have their own versions and are not compared. An old image
that stands beside the current one in the same list is accepted, since it is kept on purpose.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

/// A reference to the operator's repository, in a variable or in `relatedImages`.
struct Mention<'a> {
    image: Image<'a>,
    /// The variable's name, or `relatedImages`.
    field: &'a str,
    /// The variable's name, or that of the entry in `relatedImages`.
    name: &'a str,
}

fn check(cx: &Context, out: &mut Verdict) {
    let Some(running) = cx.operator.own_image() else {
        return;
    };

    let effect = "what the operator starts from this value runs an old release";
    let mentions = in_variables(cx.operator, running);
    check_list(cx, &mentions, running, effect, out);

    let effect = "a mirror carries an old release, and a tool that reads only this list misses the current one";
    let mentions = in_related_images(cx.operator, running);
    check_list(cx, &mentions, running, effect, out);
}

fn in_variables<'a>(operator: &Operator<'a>, running: Image) -> Vec<Mention<'a>> {
    let variables = operator.containers().flat_map(Container::env);
    variables
        .map(|variable| Mention {
            image: Image::read(variable.value()),
            field: variable.name.text(),
            name: variable.name.text(),
        })
        .filter(|mention| mention.image.repository == running.repository)
        .collect()
}

fn in_related_images<'a>(operator: &Operator<'a>, running: Image) -> Vec<Mention<'a>> {
    let Some(bundle) = operator.bundle() else {
        return Vec::new();
    };
    let entries = bundle.csv.related_images();
    entries
        .filter(|entry| entry.image.repository == running.repository)
        .map(|entry| Mention {
            image: entry.image,
            field: "relatedImages",
            name: entry.name.text(),
        })
        .collect()
}

fn check_list(cx: &Context, mentions: &[Mention], running: Image, effect: &str, out: &mut Verdict) {
    let has_running = mentions
        .iter()
        .any(|mention| mention.image.is_same_build(&running));
    if has_running {
        return;
    }
    for mention in mentions {
        if is_older(cx, mention.image, running) {
            out.report(describe(mention, running).effect(effect));
        } else if !is_comparable(cx.operator, mention.image, running) {
            out.skip(NOT_COMPARABLE);
        }
    }
}

fn is_older(cx: &Context, image: Image, running: Image) -> bool {
    if let Some(tag) = image.tag
        && let Some(running_tag) = running.tag
        && tag.has_version()
    {
        return tag.is_spelt_like(running_tag) && tag.compare(running_tag) == Some(Ordering::Less);
    }
    earlier_release_running(cx, image).is_some()
}

fn describe(mention: &Mention, running: Image) -> Draft {
    let message = format!(
        "`{}` names the operator's image at `{}`, but the deployment runs `{}`",
        mention.field,
        mention.image.short(),
        running.short()
    );
    let draft = Draft::new(mention.image.node, message, "name the image that runs")
        .about(mention.field)
        .related(running.node, "this is what runs")
        .yaml(scalar(running.text()))
        .yields_to(&stale_image::RULE);
    retagging::with_fix_unless_meant(draft, mention.name, mention.image, running)
}
