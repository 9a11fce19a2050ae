use crate::olm::claims::OPENSHIFT_VERSIONS;
use crate::olm::{ANNOTATION_PREFIX, Form};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "image-label-mismatch",
    class: Class::Fault,
    severity: Warning,
    summary: "An image's label disagrees with `annotations.yaml`",
    doc: "\
A bundle image repeats the annotations of `metadata/annotations.yaml` as labels. Some tools read the
labels and some read the file. When the two differ, the bundle may land in another channel or
OpenShift release than was meant. An annotation that has no label is not reported.",
    sources: &[],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let Some(labels) = &bundle.files.labels else {
        if is_from_image(bundle) {
            out.skip("the labels of a catalog's bundle images are read only with --inspect-images");
        }
        return;
    };
    for (key, annotation) in bundle.annotations.entries() {
        if !key.starts_with(ANNOTATION_PREFIX) && key != OPENSHIFT_VERSIONS {
            continue;
        }
        let Some(label) = labels.get(key) else {
            continue;
        };
        let annotated = annotation.text();
        if normalised(label) == normalised(annotated) {
            continue;
        }
        let draft = Draft::new(
            annotation,
            format!("`{key}` is `{annotated}` here, and `{label}` in the image's labels"),
            "make the Dockerfile's LABEL and this line agree",
        );
        out.report(draft.about(key));
    }
}

fn is_from_image(bundle: &Bundle) -> bool {
    bundle.files.form == Form::Bundle && bundle.files.folder_name.is_none()
}

/// A value without what does not change its meaning: the order of channels, the slash after a
/// folder, and quotes that a Dockerfile left in.
fn normalised(value: &str) -> Vec<&str> {
    value
        .split(',')
        .map(|item| item.trim().trim_matches(['/', '"']))
        .sorted()
        .collect()
}
