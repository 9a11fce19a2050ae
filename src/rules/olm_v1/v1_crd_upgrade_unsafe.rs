use crate::kube::schema::Break;
use crate::rules::prelude::*;
use crate::rules::upgrades::schema_findings;

pub const RULE: Rule = Rule {
    id: "v1-crd-upgrade-unsafe",
    severity: Warning,
    summary: "OLM v1's safety check would stop a CRD's upgrade",
    doc: "\
Beyond what `crd-schema-breaking` reports, it stops at a default that is added, changed or dropped, and at an enum or
a bound that is new or tighter. A user can switch the check off, so this is a warning.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    let drafts = schema_findings(
        cx,
        |kind| kind >= Break::Tightened,
        "make the change in a new version of the API",
    );
    out.extend(
        drafts.into_iter().map(|(draft, ..)| {
            draft.effect("the upgrade is blocked by the CRD upgrade safety check")
        }),
    );
}
