use crate::olm::{BundleAnnotation, Form};
use crate::outcome::Severity;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-annotations-invalid",
    severity: Error,
    summary: "`metadata/annotations.yaml` is absent or incomplete",
    doc: "\
`metadata/annotations.yaml` must name the bundle's package and its channels, and must give the media
type `registry+v1`.

The file should also name the `manifests` and `metadata` folders. Only `operator-sdk` refuses a
bundle that does not, so that is a warning.",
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
    severity: Severity,
}

impl<'a> Required<'a> {
    fn new(annotation: BundleAnnotation, suggestion: &'a str, severity: Severity) -> Self {
        Self {
            annotation,
            suggestion,
            severity,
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
        Required::new(BundleAnnotation::MediaType, MEDIA_TYPE, Error),
        Required::new(BundleAnnotation::Package, bundle.package, Error),
        Required::new(BundleAnnotation::Channels, "stable", Error),
        Required::new(BundleAnnotation::ManifestsFolder, "manifests/", Warning),
        Required::new(BundleAnnotation::MetadataFolder, "metadata/", Warning),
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
        .about(annotation.short_name())
        .severity(required.severity);
    out.report(draft);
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
