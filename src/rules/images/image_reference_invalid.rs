use crate::kube::{Container, EnvVar, Image};
use crate::rules::csv::related_image_invalid;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "image-reference-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "An image reference is malformed",
    doc: "\
A malformed reference in a container is an error, since the pod never starts. In the
`containerImage` annotation, a `RELATED_IMAGE_*` variable or `relatedImages` it is a warning.

A tag with a doubled `v`, as in `vv1.0.0`, is well formed but almost surely does not exist, so it is
a warning everywhere.",
    sources: &["kubernetes/kubernetes pkg/kubelet/images/image_manager.go EnsureImageExists"],
    requires: &[],
    check: Check::Install(check),
};

const RELATED_IMAGES: &str = "relatedImages";

/// An image reference, and where it stands.
struct Reference<'a> {
    image: Image<'a>,
    /// For a sentence, such as "the container `manager`".
    place: String,
    cause: Cause,
}

impl<'a> Reference<'a> {
    fn in_container(container: &Container<'a>) -> Self {
        Self {
            image: container.image,
            place: format!("the container `{}`", container.name()),
            cause: Cause::of("image-of-container", &[container.name()]),
        }
    }

    /// `field` is the name of a variable, an annotation or a list.
    fn in_field(image: Image<'a>, field: &str) -> Self {
        Self {
            image,
            place: format!("`{field}`"),
            cause: Cause::of("image-in-field", &[field]),
        }
    }
}

fn check(cx: &Context, out: &mut Verdict) {
    let operator = cx.operator;
    for container in operator.containers() {
        check_container(operator, container, out);
    }
    for variable in operator.containers().flat_map(Container::env) {
        if holds_image(variable) {
            let image = Image::read(variable.value());
            check_field(operator, image, variable.name.text(), out);
        }
    }
    if let Some(image) = operator.annotated_image() {
        check_field(operator, image, "containerImage", out);
    }
    for image in operator.related_images() {
        check_field(operator, image, RELATED_IMAGES, out);
    }
}

fn check_container(operator: &Operator, container: &Container, out: &mut Verdict) {
    if operator.is_applied_directly() && is_filled_in_later(container.image) {
        return out.skip("an image is filled in at deploy time");
    }
    let reference = Reference::in_container(container);
    if let Some(draft) = malformed(&reference) {
        out.report(draft.effect("the pod never starts: InvalidImageName"));
    }
    if let Some(draft) = doubled_v(&reference) {
        out.report(draft.effect("the pull fails: ImagePullBackOff"));
    }
}

/// A Template's parameter may have no default, and OpenShift fills in a blank image from a trigger.
fn is_filled_in_later(image: Image) -> bool {
    image.text().contains("${") || image.node.text() == " "
}

fn holds_image(variable: EnvVar) -> bool {
    let value = variable.value().text();
    // `$(NAME)` is filled in by the kubelet, and `oci://` is how Istio and Helm name an artifact.
    variable.name.text().starts_with("RELATED_IMAGE")
        && !value.contains("$(")
        && !value.starts_with("oci://")
}

fn check_field(operator: &Operator, image: Image, field: &str, out: &mut Verdict) {
    // A container with the same reference has the finding already.
    let is_run = operator
        .containers()
        .any(|container| container.image.node.text() == image.node.text());
    if is_run || image.text().is_empty() {
        return;
    }

    let effect = "whatever pulls or mirrors this image fails";
    let reference = Reference::in_field(image, field);
    if let Some(mut draft) = malformed(&reference) {
        if field == RELATED_IMAGES {
            draft = draft.yields_to(&related_image_invalid::RULE);
        }
        out.report(draft.severity(Warning).effect(effect));
    } else if let Some(draft) = doubled_v(&reference) {
        out.report(draft.effect(effect));
    }
}

fn malformed(reference: &Reference) -> Option<Draft> {
    let node = reference.image.node;
    // The node's text, since white space around a reference is a fault too.
    let fault = Image::fault(node.text())?;
    let message = format!(
        "the image in {} is not a valid reference: {fault}",
        reference.place
    );
    let help = "write it as REGISTRY/REPOSITORY:TAG or REGISTRY/REPOSITORY@sha256:DIGEST";
    Some(Draft::new(node, message, help).cause(&reference.cause))
}

/// A release script that adds a `v` to a version that has one leaves such a tag. The check is
/// fitted to two packages of the community catalog.
fn doubled_v(reference: &Reference) -> Option<Draft> {
    let image = reference.image;
    let version = image.tag?.text().strip_prefix("vv")?;
    // Beside a digest the tag is never looked up.
    if image.digest.is_some() || !version.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let message = format!("the image tag in {} has a doubled `v`", reference.place);
    let draft = Draft::new(image.node, message, "remove one `v`")
        .cause(&reference.cause)
        .severity(Warning)
        .yaml(scalar(&format!("{}:v{version}", image.repository)));
    Some(draft)
}
