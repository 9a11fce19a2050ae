use crate::olm::{BundleAnnotation, Form};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-annotations-invalid",
    class: Class::Fault,
    severity: Error,
    summary: "`metadata/annotations.yaml` is absent or incomplete",
    doc: "\
`metadata/annotations.yaml` must name the bundle's package and its channels, from which opm places
it in a catalog.

The validators also require the media type `registry+v1`, and `operator-sdk` requires the names of
the `manifests` and `metadata` folders. Those are policy.",
    sources: &[
        "operator-framework/operator-registry pkg/registry/parse.go addMetadata",
        "operator-framework/operator-registry pkg/lib/bundle/validate.go validateAnnotations",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

/// The media type of a bundle that has a CSV.
const MEDIA_TYPE: &str = "registry+v1";

/// An annotation that every bundle must have.
struct Required<'a> {
    annotation: BundleAnnotation,
    /// The value that the help offers.
    suggestion: &'a str,
    standing: Standing,
}

/// Who minds when an annotation is absent.
#[derive(Clone, Copy)]
enum Standing {
    Opm,
    Validators,
    Sdk,
}

impl<'a> Required<'a> {
    fn new(annotation: BundleAnnotation, suggestion: &'a str, standing: Standing) -> Self {
        Self {
            annotation,
            suggestion,
            standing,
        }
    }
}

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let input = cx.operator.input;
    // The other forms have no `metadata/` folder.
    if bundle.files.form != Form::Bundle {
        return;
    }
    // The annotations may be in the broken file, which `manifest-invalid` reports.
    if input.broken_files().next().is_some() {
        return;
    }
    if !bundle.annotations.exists() {
        let draft = Draft::new(
            input.whole.start(),
            "the bundle has no annotations",
            "add `metadata/annotations.yaml`",
        );
        return out.report(draft.effect("the bundle cannot be added to a catalog"));
    }
    for required in [
        Required::new(
            BundleAnnotation::MediaType,
            MEDIA_TYPE,
            Standing::Validators,
        ),
        Required::new(BundleAnnotation::Package, bundle.package, Standing::Opm),
        Required::new(BundleAnnotation::Channels, "stable", Standing::Opm),
        Required::new(
            BundleAnnotation::ManifestsFolder,
            "manifests/",
            Standing::Sdk,
        ),
        Required::new(BundleAnnotation::MetadataFolder, "metadata/", Standing::Sdk),
    ] {
        check_annotation(bundle, &required, out);
    }
}

fn check_annotation(bundle: &Bundle, required: &Required, out: &mut Verdict) {
    let annotation = required.annotation;
    let value = bundle.annotation(annotation);
    let Some(message) = problem(annotation, value) else {
        return;
    };
    let line = format!("{}: {}", annotation.key(), scalar(required.suggestion));
    let draft = Draft::new(value, message, "set the annotation")
        .yaml(line)
        .about(annotation.short_name());
    out.report(match required.standing {
        Standing::Opm => draft,
        Standing::Validators => draft.class(Class::Policy),
        Standing::Sdk => only_sdk_refuses(draft),
    });
}

fn problem(annotation: BundleAnnotation, value: Node) -> Option<String> {
    if !value.exists() {
        return Some(format!("the annotation `{}` is absent", annotation.key()));
    }
    let text = value.text();
    match annotation {
        BundleAnnotation::Package if text.is_empty() => {
            Some("the package annotation is empty".to_owned())
        }
        BundleAnnotation::MediaType if text != MEDIA_TYPE => Some(format!(
            "the media type is `{text}`, but the bundle has a CSV"
        )),
        _ => None,
    }
}
