use crate::olm::claims::{MAX_OPENSHIFT, OPENSHIFT_VERSIONS};
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "annotation-misspelt",
    class: Class::Fault,
    severity: Error,
    summary: "An annotation's key is nearly one that OLM or the console reads",
    doc: "\
Annotation keys are matched exactly, so a misspelt annotation does nothing. That is a warning, and
is reported only when the correct key is absent.

The validators refuse a submission that has `olm.skipRange`, or one of the keys that OLM sets itself,
in the wrong case.",
    sources: &[
        "operator-framework/api pkg/validation/internal/annotations.go ValidateAnnotationNames",
    ],
    requires: &[],
    check: Check::Listing(check),
};

/// Keys that OLM, the console or OperatorHub reads in a CSV.
const CSV_KEYS: &[&str] = &[
    "alm-examples",
    "capabilities",
    "categories",
    "containerImage",
    "createdAt",
    "description",
    "olm.operatorGroup",
    "olm.operatorNamespace",
    "olm.properties",
    "olm.providedAPIs",
    "olm.skipRange",
    "olm.substitutesFor",
    "olm.targetNamespaces",
    "operatorframework.io/cluster-monitoring",
    "operatorframework.io/initialization-resource",
    "operatorframework.io/suggested-namespace",
    "operatorframework.io/suggested-namespace-template",
    "operators.openshift.io/infrastructure-features",
    "operators.openshift.io/valid-subscription",
    "operators.operatorframework.io/internal-objects",
    "repository",
    "support",
];

/// The keys that the bundle validators refuse in another case.
const CASE_CHECKED: &[&str] = &[
    "olm.operatorGroup",
    "olm.operatorNamespace",
    "olm.providedAPIs",
    "olm.skipRange",
    "olm.targetNamespaces",
];

/// The optional keys of `metadata/annotations.yaml`. When a required key is misspelt,
/// `bundle-annotations-invalid` reports that it is absent.
const BUNDLE_KEYS: &[&str] = &[
    OPENSHIFT_VERSIONS,
    "operators.operatorframework.io.bundle.channel.default.v1",
];

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    check_keys(bundle, bundle.csv.annotations(), CSV_KEYS, out);
    check_keys(bundle, bundle.annotations, BUNDLE_KEYS, out);
}

fn check_keys(bundle: &Bundle, annotations: Node, known: &[&'static str], out: &mut Verdict) {
    for (key, value) in annotations.entries() {
        if known.contains(&key) {
            continue;
        }
        let Some(meant) = meant_key(bundle, key, known) else {
            continue;
        };
        let is_refused = CASE_CHECKED.contains(&meant) && meant.eq_ignore_ascii_case(key);
        if !is_refused && annotations.entry(meant).exists() {
            continue;
        }
        let draft = Draft::new(
            value.key_span(),
            format!("nothing reads the annotation `{key}`"),
            format!("did you mean `{meant}`?"),
        );
        let draft = draft.about(key).severity(Warning);
        if is_refused {
            out.report(draft.refused_by(Gate::Validators));
        } else {
            out.report(draft);
        }
    }
}

fn meant_key(bundle: &Bundle, key: &str, known: &[&'static str]) -> Option<&'static str> {
    match key {
        // This is the field's name in a catalog. It is too many edits away for `closest`.
        "skipRange" => Some("olm.skipRange"),
        // The maximum is a property, and does nothing as an annotation of its own.
        MAX_OPENSHIFT if bundle.max_openshift().is_empty() => Some("olm.properties"),
        _ => closest(key, known.iter().copied()),
    }
}
