use crate::kube::schema::Break;
use crate::rules::prelude::*;
use crate::rules::upgrades::{changed_schemas, upgrades_or_skip};

pub const RULE: Rule = Rule {
    id: "v1-crd-upgrade-unsafe",
    severity: Warning,
    summary: "OLM v1's safety check would stop a CRD's upgrade",
    doc: "\
OLM v1 compares a CRD with the installed one before it upgrades. It stops at all that
`crd-schema-breaking` reports, and also at the changes that this rule reports:

- A default is added, changed or dropped.
- An enum or a bound is new, or a bound is tighter.

A user can switch OLM v1's check off, so these changes are warnings.",
    requires: &[],
    check: Check::Bundle(check),
};

const REPORTED: &[Break] = &[Break::Tightened, Break::Default];

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    if cx.operator.crds.is_empty() {
        return;
    }
    let upgrades = upgrades_or_skip(cx, out);
    for schema in changed_schemas::find(cx.operator, upgrades, REPORTED) {
        let draft = schema.describe();
        out.report(draft.effect("the upgrade is blocked by the CRD upgrade safety check"));
    }
}
