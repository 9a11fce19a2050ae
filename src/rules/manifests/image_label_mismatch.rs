use crate::olm::claims::OPENSHIFT_VERSIONS;
use crate::olm::{ANNOTATION_PREFIX, Bundle, Form};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "image-label-mismatch",
    severity: Warning,
    summary: "An image's label disagrees with `annotations.yaml`",
    doc: "\
A bundle image repeats its annotations as labels. Some tools read the one and some the other, so the bundle may land
in another channel or OpenShift release than was meant. A label that is absent is no mismatch.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let Some(labels) = &bundle.files.labels else {
        if bundle.files.form == Form::Bundle && bundle.files.folder_name.is_none() {
            out.skip("the labels of a catalog's bundle images are read only with --inspect-images");
        }
        return;
    };
    let parts = |text: &str| {
        text.split(',')
            .map(|part| part.trim().trim_matches(['/', '"']).to_owned())
            .sorted()
            .collect_vec()
    };
    for (key, value) in bundle
        .annotations
        .entries()
        .filter(|(key, _)| key.starts_with(ANNOTATION_PREFIX) || *key == OPENSHIFT_VERSIONS)
    {
        if let Some(label) = labels
            .get(key)
            .filter(|label| parts(label) != parts(value.text()))
        {
            let message = format!(
                "`{key}` is `{}` here, and `{label}` in the image's labels",
                value.text()
            );
            out.report(
                Draft::new(
                    value,
                    message,
                    "make the Dockerfile's LABEL and this line agree",
                )
                .about(key),
            );
        }
    }
}
