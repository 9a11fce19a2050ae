use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "graph-pruned",
    severity: Warning,
    summary: "`olm.skipRange` without `replaces` cuts the earlier versions from the catalog",
    doc: "\
Only bundles on the chain of `replaces` stay in a channel.",
    check: Check::Bundle(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let (bundle, range) = (cx.bundle, cx.bundle.csv_annotation("olm.skipRange"));
    let mut earlier = cx.lineage.before(bundle).flat_map(|other| other.channels());
    if range.exists()
        && bundle.spec("replaces").text().is_empty()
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
