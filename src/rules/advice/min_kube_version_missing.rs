use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "min-kube-version-missing",
    class: Class::Advice,
    severity: Note,
    summary: "The CSV has no `minKubeVersion`",
    doc: "\
Without `minKubeVersion`, OLM installs the operator on any cluster, however old.",
    sources: &[],
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let minimum = bundle.csv.min_kube_version();
    if minimum.text().trim().is_empty() {
        out.report(Draft::new(
            minimum,
            "the CSV has no `minKubeVersion`",
            "set `spec.minKubeVersion` to the oldest Kubernetes that you test on",
        ));
    }
}
