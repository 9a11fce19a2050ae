use crate::kube::Image;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "floating-tag",
    class: Class::Fault,
    severity: Warning,
    summary: "A container runs a tag that moves, such as `latest`",
    doc: "\
The manifests stay as they are while the binary changes, until one day it needs a permission that
they do not grant.

A tag floats when it is absent, holds `latest`, has no digit, or names a branch with no version or
build number. A commit hash in the tag pins it, and so does a digest beside it. A floating tag is a
warning on the operator's own image, and a note on any other.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(own) = cx.operator.own_image() else {
        return;
    };
    let images = cx.operator.containers().map(|container| container.image);
    for image in images.filter(floats).unique_by(Image::text) {
        let severity = if image.shares_repository(&own) {
            Warning
        } else {
            Note
        };
        out.report(describe(image).severity(severity));
    }
}

/// A parameter or a malformed reference only seems to lack a tag. Both are left to
/// `image-reference-invalid`.
fn floats(image: &Image) -> bool {
    if !image.is_floating() || image.text().contains("${") {
        return false;
    }
    image.tag.is_some() || Image::fault(image.text()).is_none()
}

fn describe(image: Image) -> Draft {
    let name = image.name();
    let message = match image.tag {
        Some(tag) => format!("the image `{name}` has the moving tag `{}`", tag.text()),
        None => format!("the image `{name}` has no tag, which means `latest`"),
    };
    let help = "pin the image to a release's tag or to a digest";
    let pinned = format!("{}@sha256:...", image.repository);
    Draft::new(image.node, message, help)
        .about(name)
        .effect("each pull may bring a newer binary than these manifests were written for")
        .yaml(format!("image: {}", scalar(&pinned)))
}
