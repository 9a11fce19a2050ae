use crate::olm::BundleAnnotation;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "annotation-empty",
    severity: Error,
    summary: "A channel annotation is present and empty",
    doc: "\
The bundle validators refuse a bundle whose `metadata/annotations.yaml` has an empty list of
channels, or an empty default channel. A bundle may leave the default channel out.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    check_annotation(bundle, BundleAnnotation::Channels, "name a channel", out);
    check_annotation(
        bundle,
        BundleAnnotation::DefaultChannel,
        "name a channel, or remove the line",
        out,
    );
}

fn check_annotation(bundle: &Bundle, annotation: BundleAnnotation, help: &str, out: &mut Verdict) {
    let value = bundle.annotation(annotation);
    if value.exists() && value.text().trim().is_empty() {
        let name = annotation.short_name();
        let draft = Draft::new(value, format!("the annotation `{name}` is empty"), help);
        out.report(draft.about(name));
    }
}
