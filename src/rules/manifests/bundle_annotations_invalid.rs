use crate::olm::{ANNOTATION_PREFIX, Bundle, Form};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "bundle-annotations-invalid",
    severity: Error,
    summary: "`metadata/annotations.yaml` is absent or incomplete",
    doc: "\
It must name the package and the channels, and the media type must be `registry+v1`. Without the `manifests` and
`metadata` keys only `operator-sdk` refuses the bundle, so that is a warning.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let input = cx.operator.input;
    if bundle.files.form != Form::Bundle || input.broken_files().next().is_some() {
        return;
    }
    if !bundle.annotations.exists() {
        let draft = Draft::new(
            input.whole.start(),
            "the bundle has no annotations",
            "add `metadata/annotations.yaml`",
        );
        return out.report(draft.effect("it cannot be added to a catalog"));
    }
    for (name, value, severity) in [
        ("mediatype.v1", "registry+v1", Error),
        ("package.v1", bundle.package, Error),
        ("channels.v1", "stable", Error),
        ("manifests.v1", "manifests/", Warning),
        ("metadata.v1", "metadata/", Warning),
    ] {
        let (node, key) = (
            bundle.bundle_annotation(name),
            format!("{}{name}", ANNOTATION_PREFIX),
        );
        let message = match node.text() {
            _ if !node.exists() => format!("the annotation `{key}` is absent"),
            "" if name == "package.v1" => "the package annotation is empty".to_owned(),
            other if name == "mediatype.v1" && other != value => {
                format!("the media type is `{other}`, but the bundle has a CSV")
            }
            _ => continue,
        };
        out.report(
            Draft::new(node, message, "set it")
                .yaml(format!("{key}: {}", scalar(value)))
                .about(name)
                .severity(severity),
        );
    }
}
