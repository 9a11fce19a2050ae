use crate::olm::BundleAnnotation;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "annotation-empty",
    class: Class::Fault,
    severity: Error,
    summary: "A channel annotation is present and empty",
    doc: "\
A bundle whose `metadata/annotations.yaml` has an empty list of channels is in no channel, and so
cannot be installed from a catalog that is built from bundles.

A bundle may leave the default channel out. An empty one is policy: only the validators refuse it.",
    sources: &[
        "operator-framework/operator-registry pkg/lib/bundle/validate.go validateAnnotations",
    ],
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
        // opm takes a package's only channel for its default.
        let class = match annotation {
            BundleAnnotation::Channels => Class::Fault,
            _ => Class::Policy,
        };
        out.report(draft.about(name).class(class));
    }
}
