use crate::rules::context::NO_PREDECESSOR;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "csv-prefix-changed",
    class: Class::Policy,
    severity: Error,
    summary: "The CSV's name starts differently from the previous version's",
    doc: "\
The community pipeline requires the names of all of a package's CSVs to be the same up to the first
dot. OLM itself can upgrade across a change of name.

A package that uses file-based catalogs is not checked.",
    sources: &[
        "redhat-openshift-ecosystem/operator-pipelines operatorcert/static_tests/community/operator.py check_operator_name_unique",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    if cx.package.uses_fbc() {
        return;
    }
    let Some(previous) = cx.earlier_versions().find_map(Operator::bundle) else {
        return out.skip(NO_PREDECESSOR);
    };
    let prefix = bundle.name_prefix();
    let previous_prefix = previous.name_prefix();
    if prefix == previous_prefix {
        return;
    }
    let draft = Draft::new(
        bundle.name_node,
        format!("the CSV's name starts with `{prefix}`, and started with `{previous_prefix}`"),
        "keep the earlier prefix",
    );
    out.report(draft.related(previous.name_node, "the version before"));
}
