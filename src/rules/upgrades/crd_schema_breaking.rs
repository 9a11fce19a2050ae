use super::changed_schemas::{self, ChangedSchema};
use super::{error_if_certain, upgrades_or_skip};
use crate::kube::Crd;
use crate::kube::schema::Break;
use crate::operator::Upgrade;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-schema-breaking",
    severity: Error,
    summary: "A CRD changes in a way that existing objects may not survive",
    doc: "\
A CRD's scope is immutable, so a change of scope is an error. It is a warning when the upgrade graph
does not show that the earlier version upgrades to this one.

These changes to a schema are warnings, since their harm depends on the objects that a user has: a
field has another type, a field has become required, an enum has lost a value, or a field is gone.
A schema that changes only under `status` is a note.

A schema is compared with that of each version that the bundle replaces or skips by name, and with
those at both ends of its `skipRange`. A change that shows only against the oldest version in the
range is a note, since an earlier release made that change.",
    requires: &[],
    check: Check::Install(check),
};

const REPORTED: &[Break] = &[
    Break::Retyped,
    Break::Required,
    Break::ValueRemoved,
    Break::FieldRemoved,
];

fn check(cx: &Context, out: &mut Verdict) {
    if cx.operator.crds.is_empty() {
        return;
    }
    let upgrades = upgrades_or_skip(cx, out);
    for (crd, _) in cx.operator.shipped_crds() {
        check_scope(crd, upgrades, out);
    }
    for schema in changed_schemas::find(cx.operator, upgrades, REPORTED) {
        out.report(describe_schema(&schema));
    }
}

/// Reports the nearest version in which the CRD had the other scope.
fn check_scope(crd: &Crd, upgrades: &[Upgrade], out: &mut Verdict) {
    for upgrade in upgrades {
        if let Some(old) = upgrade.from.crd(crd.group, crd.plural)
            && old.manifest.is_some()
            && old.is_cluster_scoped() != crd.is_cluster_scoped()
        {
            return out.report(describe_scope(crd, old, upgrade));
        }
    }
}

fn describe_scope(crd: &Crd, old: &Crd, upgrade: &Upgrade) -> Draft {
    let name = crd.name.text();
    let earlier = upgrade.from.release();
    Draft::new(
        crd.scope(),
        format!("`{name}` has another scope than in {earlier}"),
        "keep the scope, and add a new kind instead",
    )
    .related(old.scope(), "the scope on the cluster")
    .about(name)
    .severity(error_if_certain(upgrade))
    .effect("the InstallPlan fails: spec.scope: field is immutable")
}

fn describe_schema(schema: &ChangedSchema) -> Draft {
    let worst = schema.worst_change();
    let severity = if worst.is_in_status() || schema.is_only_since_far_end {
        Note
    } else {
        Warning
    };
    let effect = if worst.kind == Break::FieldRemoved {
        "values in the removed fields are dropped silently"
    } else {
        "the InstallPlan fails if an existing object does not fit the new schema"
    };
    schema.describe().severity(severity).effect(effect)
}
