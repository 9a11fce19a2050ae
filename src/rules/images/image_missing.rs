use super::{InspectedImage, inspected_images};
use crate::operator::inspection::Inspection;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "image-missing",
    class: Class::Fault,
    severity: Error,
    summary: "An image is gone from its registry, or is not a container image",
    doc: "\
Runs with `--inspect-images`, on the containers' images and on `relatedImages`. A related image that
is another kind of artifact, such as a Helm chart, is only a warning, since mirroring copies those
too. An image that the registry refuses to show is counted as skipped.",
    sources: &["kubernetes/kubernetes pkg/kubelet/images/image_manager.go EnsureImageExists"],
    requires: &[Requirement::Registry],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for inspected in inspected_images(cx) {
        match inspected.inspection {
            Inspection::Missing => out.report(describe(&inspected, "is not in its registry")),
            Inspection::Artifact(media_type) => {
                let problem = format!("is not a container image, but {media_type}");
                let severity = if inspected.is_run { Error } else { Warning };
                out.report(describe(&inspected, &problem).severity(severity));
            }
            Inspection::Found(_) | Inspection::Hidden(_) | Inspection::Failed(_) => {}
        }
    }
}

fn describe(inspected: &InspectedImage, problem: &str) -> Draft {
    let image = inspected.image;
    let message = format!("`{}` {problem}", image.text());
    let help = "push the image again, or name one that exists";
    let effect = if inspected.is_run {
        "the pod never starts: ImagePullBackOff"
    } else {
        "mirroring the bundle fails, and so does whatever runs the image"
    };
    Draft::new(image.node, message, help)
        .about(image.repository)
        .effect(effect)
}
