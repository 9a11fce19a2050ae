use crate::olm::claims::{MAX_OPENSHIFT, OPENSHIFT_VERSIONS};
use crate::rules::prelude::*;
use crate::text::closest;

pub const RULE: Rule = Rule {
    id: "annotation-misspelt",
    severity: Error,
    summary: "An annotation's key is nearly one that OLM or the console reads",
    doc: "\
Annotation keys are matched exactly, so a misspelt one does nothing. One of OLM's own in the wrong case, such as
`olm.skiprange`, is an error. Other near misses are warnings.",
    requires: &[],
    check: Check::Listing(check),
};

const KNOWN: &[&str] = &[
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

const KNOWN_OF_BUNDLE: &[&str] = &[
    OPENSHIFT_VERSIONS,
    "operators.operatorframework.io.bundle.channel.default.v1",
];

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for (map, known) in [
        (bundle.csv.annotations(), KNOWN),
        (bundle.annotations, KNOWN_OF_BUNDLE),
    ] {
        for (key, value) in map.entries().filter(|(key, _)| !known.contains(key)) {
            let meant = match key {
                "skipRange" => Some("olm.skipRange"),
                MAX_OPENSHIFT if bundle.max_openshift().is_empty() => Some("olm.properties"),
                _ => closest(key, known.iter().copied()),
            };
            let Some(meant) = meant else { continue };
            let is_refused = meant.starts_with("olm.") && meant.eq_ignore_ascii_case(key);
            if is_refused || !map.entry(meant).exists() {
                let draft = Draft::new(
                    value.key_span(),
                    format!("nothing reads the annotation `{key}`"),
                    format!("did you mean `{meant}`?"),
                );
                out.report(
                    draft
                        .about(key)
                        .severity(if is_refused { Error } else { Warning }),
                );
            }
        }
    }
}
