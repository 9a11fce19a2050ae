use crate::rules::context::NO_PREDECESSOR;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "graph-pruned",
    class: Class::Policy,
    severity: Warning,
    summary: "`olm.skipRange` without `replaces` cuts the earlier versions from the catalog",
    doc: "\
A catalog that is built from bundles keeps only those that are on a channel's chain of
`replaces`. A bundle with `olm.skipRange` and no `replaces` ends that chain, so the channel's
earlier versions drop out of the catalog. The pipelines warn of it.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/isv/bundle.py check_pruned_graph",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let range = bundle.csv.skip_range();
    let has_replaces = !bundle.csv.replaces().text().is_empty();
    // A file-based catalog overrules the edges in a CSV.
    if !range.exists() || has_replaces || cx.package.uses_fbc() {
        return;
    }
    if has_earlier_version_in_its_channels(cx, bundle) {
        let message = "the CSV has `olm.skipRange`, but no `replaces`";
        out.report(
            Draft::new(range, message, "set `spec.replaces` too")
                .effect("the earlier versions can no longer be installed"),
        );
    } else if !cx.package.is_declared() && cx.earlier_versions().next().is_none() {
        // Only a `ci.yaml` shows that all versions are here, and so that this one is the first.
        out.skip(NO_PREDECESSOR);
    }
}

fn has_earlier_version_in_its_channels(cx: &Context, bundle: &Bundle) -> bool {
    cx.earlier_versions()
        .filter_map(Operator::bundle)
        .flat_map(|earlier| earlier.channels())
        .any(|channel| bundle.channels().contains(&channel))
}
