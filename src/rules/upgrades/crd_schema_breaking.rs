use crate::kube::schema::Break;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-schema-breaking",
    severity: Error,
    summary: "A CRD changes in a way that existing objects may not survive",
    doc: "\
A change of scope is an error: the field is immutable. These are warnings, since it depends on the user's objects: a
type changed, a field newly required, an enum value removed, and a field removed. Changes under `status` alone are a
note.

A schema is compared with that of each version that the bundle names, and with both ends of its `skipRange`. What only
the far end shows was reported for an earlier release, and is a note.",
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(upgrades) = super::upgrades(cx, out) else {
        return;
    };
    for (crd, manifest) in cx.operator.shipped_crds() {
        let changed = upgrades.iter().find_map(|upgrade| {
            let old = upgrade
                .from
                .crd(crd.group, crd.plural)
                .filter(|old| old.is_cluster_scoped() != crd.is_cluster_scoped())?;
            Some((upgrade, old.manifest?.node.at("spec.scope")))
        });
        if let Some((upgrade, old)) = changed {
            let message = format!(
                "`{}` has another scope than in {}",
                manifest.name,
                upgrade.from.release()
            );
            let draft = Draft::new(
                manifest.node.at("spec.scope"),
                message,
                "keep the scope, and add a new kind instead",
            )
            .related(old, "the scope on the cluster");
            out.report(
                draft
                    .about(manifest.name)
                    .severity(if upgrade.is_certain { Error } else { Warning })
                    .effect("the InstallPlan fails: spec.scope: field is immutable"),
            );
        }
    }
    for (draft, worst, is_news) in super::schema_findings(
        cx,
        |kind| kind < Break::Tightened,
        "make the change in a new version of the API",
    ) {
        let effect = match worst {
            Break::FieldRemoved => "values in the removed fields are dropped silently",
            _ => "the InstallPlan fails if an existing object does not fit the new schema",
        };
        out.report(
            draft
                .severity(if is_news { Warning } else { Note })
                .effect(effect),
        );
    }
}
