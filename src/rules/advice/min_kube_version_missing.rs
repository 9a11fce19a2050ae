use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "min-kube-version-missing",
    severity: Note,
    summary: "The CSV has no `minKubeVersion`",
    doc: "\
Without it, OLM installs the operator on any cluster, however old.",
    requires: &[],
    check: Check::Listing(check),
};

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let node = bundle.csv.spec("minKubeVersion");
    if node.text().trim().is_empty() {
        out.report(Draft::new(
            node,
            "the CSV has no `minKubeVersion`",
            "set it to the oldest Kubernetes that you test on",
        ));
    }
}
