use crate::operator::inspection::Inspection;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "image-missing",
    severity: Error,
    summary: "An image is gone from its registry, or is not a container image",
    doc: "\
Runs with `--inspect-images`, on the containers' images and on `relatedImages`. A related image that is another kind
of artifact is a warning, since mirroring copies those too. An image that the registry refuses to show is counted as
skipped.",
    requires: &[Requirement::Registry],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for (image, is_run, inspection) in super::inspected(cx) {
        let effect = if is_run {
            "the pod never starts: ImagePullBackOff"
        } else {
            "mirroring stops here, and so does whatever runs the image"
        };
        let (problem, severity) = match inspection {
            Inspection::Missing => ("is not in its registry".to_owned(), Error),
            Inspection::Artifact(kind) => (
                format!("is not a container image, but {kind}"),
                if is_run { Error } else { Warning },
            ),

            _ => continue,
        };
        let draft = Draft::new(
            image.node,
            format!("`{}` {problem}", image.text()),
            "push the image again, or name one that exists",
        );
        out.report(
            draft
                .about(image.repository)
                .severity(severity)
                .effect(effect),
        );
    }
}
