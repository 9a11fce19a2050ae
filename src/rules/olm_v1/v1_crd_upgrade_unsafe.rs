use super::served_versions;
use crate::kube::schema::Break;
use crate::rules::prelude::*;
use crate::rules::upgrades::{changed_schemas, installed_before_or_skip};

pub const RULE: Rule = Rule {
    id: "v1-crd-upgrade-unsafe",
    class: Class::Fault,
    severity: Warning,
    summary: "OLM v1's safety check would stop a CRD's upgrade",
    doc: "\
OLM v1 compares a CRD with the installed one, and stops at any change to a version's schema that it
does not know to be safe. It accepts a description, a new optional field, a new value in an enum, a
looser bound, and a field that is no longer required. Within `additionalProperties` it accepts no
change at all.

Unless a webhook converts between them, it also compares each served version with the later ones,
and stops at a difference that the installed CRD did not have.

A user can switch the check off, so the findings are warnings.",
    sources: &[
        "operator-framework/operator-controller internal/operator-controller/rukpak/preflights/crdupgradesafety/crdupgradesafety.go defaultConfig",
        "kubernetes-sigs/crdify pkg/validations/compare.go CompareVersions",
    ],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, _bundle: &Bundle, out: &mut Verdict) {
    if cx.operator.crds.is_empty() {
        return;
    }
    let upgrades = installed_before_or_skip(cx, out);
    let mut schemas = changed_schemas::find(cx.operator, upgrades, &Break::ALL);
    if let Some(nearest) = upgrades.first() {
        let across = served_versions::new_differences(cx.operator, nearest.from);
        // A change to one version shows between it and its siblings too.
        let changed = schemas.iter().map(|schema| schema.crd_name).collect_vec();
        schemas.extend(
            across
                .into_iter()
                .filter(|pair| !changed.contains(&pair.crd_name)),
        );
    }
    for schema in schemas {
        let draft = schema.describe();
        out.report(draft.effect("the upgrade is blocked by the CRD upgrade safety check"));
    }
}
