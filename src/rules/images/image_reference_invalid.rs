use crate::kube::Image;
use crate::rules::csv::related_image_invalid;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "image-reference-invalid",
    severity: Error,
    summary: "An image reference is malformed",
    doc: "\
In a container it is an error: the pod never starts. In the `containerImage` annotation, a `RELATED_IMAGE_*` variable
or `relatedImages` it is a warning.

A doubled `v`, as in `vv1.0.0`, is a valid tag that almost surely does not exist, so it is a warning everywhere.",
    requires: &[],
    check: Check::Install(check),
};

/// Where a reference stands.
struct Place {
    words: String,
    cause: Cause,
}

fn check(cx: &Context, out: &mut Verdict) {
    let operator = cx.operator;
    for container in operator.containers() {
        // A Template's parameter may have no default, and OpenShift fills in a blank image from a trigger.
        if operator.is_applied_directly()
            && (container.image.text().contains("${") || container.image.node.text() == " ")
        {
            out.skip("an image is filled in at deploy time");
            continue;
        }
        let effect = "the pod never starts: InvalidImageName";
        let place = Place {
            words: format!("container `{}`", container.name()),
            cause: Cause::of("image-of-container", &[container.name()]),
        };
        out.extend(malformed(container.image.node, &place).map(|draft| draft.effect(effect)));
        out.extend(doubled_prefix(container.image, &place));
    }
    let env = operator.containers().flat_map(|container| container.env());
    // `$(NAME)` is filled in by the kubelet, and `oci://` is how Istio and Helm name an artifact.
    let is_plain = |value: &str| !value.contains("$(") && !value.starts_with("oci://");
    let env = env
        .filter(|env| env.name.text().starts_with("RELATED_IMAGE") && is_plain(env.value().text()));
    let mentions = env
        .map(|env| (Image::read(env.value()), env.name.text()))
        .chain(
            operator
                .annotated_image()
                .map(|image| (image, "containerImage")),
        )
        .chain(
            operator
                .related_images()
                .map(|image| (image, "relatedImages")),
        );
    let is_run = |image: &Image| {
        operator
            .containers()
            .any(|container| container.image.node.text() == image.node.text())
    };
    for (image, place) in mentions.filter(|(image, _)| !image.text().is_empty() && !is_run(image)) {
        let is_listed = place == "relatedImages";
        let place = Place {
            words: format!("`{place}`"),
            cause: Cause::of("image-in-field", &[place]),
        };
        let draft = malformed(image.node, &place).map(|draft| {
            if is_listed {
                draft.yields_to(&related_image_invalid::RULE)
            } else {
                draft
            }
        });
        let draft = draft.or_else(|| doubled_prefix(image, &place));
        out.extend(draft.map(|draft| {
            draft
                .severity(Warning)
                .effect("whatever pulls or mirrors this image fails")
        }));
    }
}

fn malformed(node: Node, place: &Place) -> Option<Draft> {
    let message = format!(
        "the image of {} is not a valid reference: {}",
        place.words,
        Image::fault(node.text())?
    );
    Some(
        Draft::new(
            node,
            message,
            "write it as REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@sha256:DIGEST",
        )
        .cause(&place.cause),
    )
}

fn doubled_prefix(image: Image, place: &Place) -> Option<Draft> {
    let number = image
        .tag?
        .0
        .strip_prefix("vv")
        .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))?;
    let message = format!("the image tag of {} has a doubled `v`", place.words);
    let draft = Draft::new(image.node, message, "remove one")
        .yaml(scalar(&format!("{}:v{number}", image.repository)));
    image.digest.is_none().then(|| {
        draft
            .cause(&place.cause)
            .severity(Warning)
            .effect("the pull fails: ImagePullBackOff")
    })
}
