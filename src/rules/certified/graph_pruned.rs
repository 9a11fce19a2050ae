use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "graph-pruned",
    severity: Warning,
    summary: "`olm.skipRange` without `replaces` cuts the earlier versions from the catalog",
    doc: "\
Only bundles on the chain of `replaces` stay in a channel.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let range = bundle.csv.annotation("olm.skipRange");
    let mut earlier = cx
        .earlier_versions()
        .filter_map(Operator::bundle)
        .flat_map(|other| other.channels());
    if range.exists()
        && bundle.csv.replaces().text().is_empty()
        && !cx.package.uses_fbc()
        && earlier.any(|name| bundle.channels().contains(&name))
    {
        out.report(
            Draft::new(
                range,
                "there is a skipRange and no `replaces`",
                "set `spec.replaces` too",
            )
            .effect("the earlier versions can no longer be installed"),
        );
    }
}
