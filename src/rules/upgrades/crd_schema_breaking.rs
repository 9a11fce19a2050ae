use super::changed_schemas::{self, ChangedSchema};
use super::{error_if_certain, installed_before_or_skip};
use crate::kube::Crd;
use crate::kube::schema::{Break, Change};
use crate::operator::Upgrade;
use crate::rules::olm_v1::v1_crd_upgrade_unsafe;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "crd-schema-breaking",
    class: Class::Fault,
    severity: Error,
    summary: "A CRD changes in a way that existing objects may not survive",
    doc: "\
A CRD's scope and kind are immutable, so a change to either is an error. It is a warning when the
upgrade graph does not show that the earlier version upgrades to this one.

Before OLM v0 updates a CRD, it holds every stored object to the new schema, `status` included. One
object that does not fit fails the upgrade. It does not do so for a CRD with a conversion webhook,
and nothing does for a chart or plain manifests.

| Change | Where objects are checked | Elsewhere |
| --- | --- | --- |
| Another type, a newly required field, or a value gone from an enum | warning | warning; under \
`status`, note |
| A new enum, bound, pattern or format, or a tighter bound | warning | note |
| A newly required field whose default is new too | warning | note |
| Another pattern or `oneOf`, or a field that is gone or no longer nullable | note | note |

A schema is compared with that of each version that the bundle replaces or skips by name, and with
those at both ends of its `skipRange`. A change that shows only against the oldest version in the
range is a note, since an earlier release made that change. One finding names all the schemas whose
worst change is the same.",
    sources: &[
        "kubernetes/apiextensions-apiserver pkg/apis/apiextensions/validation/validation.go validateCustomResourceDefinitionSpecUpdate",
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/catalog/operator.go validateExistingCRs",
    ],
    requires: &[],
    check: Check::Install(check),
};

const REPORTED: &[Break] = &[
    Break::Retyped,
    Break::Required,
    Break::ValueRemoved,
    Break::Tightened,
    Break::RequiredWithDefault,
    Break::FieldRemoved,
    Break::Doubtful,
];

fn check(cx: &Context, out: &mut Verdict) {
    if cx.operator.crds.is_empty() {
        return;
    }
    let upgrades = installed_before_or_skip(cx, out);
    for (crd, _) in cx.operator.shipped_crds() {
        let has_other_scope = |old: &Crd| old.is_cluster_scoped() != crd.is_cluster_scoped();
        if let Some((old, upgrade)) = nearest_shipped(crd, upgrades, has_other_scope) {
            out.report(describe_scope(crd, old, upgrade));
        }
        if let Some((old, upgrade)) = nearest_shipped(crd, upgrades, |old| old.kind != crd.kind) {
            out.report(describe_kind(crd, old, upgrade));
        }
    }
    for schema in changed_schemas::find(cx.operator, upgrades, REPORTED) {
        let draft = describe_schema(cx.operator, schema);
        out.report(draft.yields_to(&v1_crd_upgrade_unsafe::RULE));
    }
}

/// The CRD as the nearest version that `differs` shipped it, and the upgrade from that version.
fn nearest_shipped<'u, 'a>(
    crd: &Crd,
    upgrades: &'u [Upgrade<'a>],
    differs: impl Fn(&Crd) -> bool,
) -> Option<(&'a Crd<'a>, &'u Upgrade<'a>)> {
    for upgrade in upgrades {
        if let Some(old) = upgrade.from.crd(crd.group, crd.plural)
            && old.manifest.is_some()
            && differs(old)
        {
            return Some((old, upgrade));
        }
    }
    None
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
    .kin("scope", name)
    .severity(error_if_certain(upgrade))
    .effect("the InstallPlan fails: spec.scope: field is immutable")
}

fn describe_kind(crd: &Crd, old: &Crd, upgrade: &Upgrade) -> Draft {
    let name = crd.name.text();
    let earlier = upgrade.from.release();
    Draft::new(
        crd.kind_node(),
        format!("the kind of `{name}` was {} in {earlier}", old.kind),
        "keep the kind, and add a new CRD instead",
    )
    .related(old.kind_node(), "the kind on the cluster")
    .about(name)
    .cause(&Cause::new("kind"))
    .severity(error_if_certain(upgrade))
    .effect("the InstallPlan fails: spec.names.kind: field is immutable")
}

fn describe_schema(operator: &Operator, mut schema: ChangedSchema) -> Draft {
    let is_validated = !operator.is_applied_directly() && !schema.is_converted;
    schema
        .changes
        .sort_by_key(|change| !can_fail(change, is_validated));
    let worst = &schema.changes[0];
    let is_likely = can_fail(worst, is_validated) && !schema.is_only_since_far_end;
    let effect = if worst.kind == Break::FieldRemoved {
        "no upgrade fails, and values in the removed fields are dropped silently"
    } else if is_validated {
        "if a stored object does not fit, the InstallPlan fails: updated validation is too restrictive"
    } else {
        "a stored object that does not fit may no longer be read or updated"
    };
    let severity = if is_likely { Warning } else { Note };
    schema.describe().severity(severity).effect(effect)
}

/// `is_validated` says that OLM holds every stored object to the new schema before it upgrades. It
/// reads them under the old one, so a new default does not help.
fn can_fail(change: &Change, is_validated: bool) -> bool {
    match change.kind {
        Break::Retyped | Break::Required | Break::ValueRemoved => {
            is_validated || !change.is_in_status()
        }
        Break::Tightened | Break::RequiredWithDefault => is_validated,
        Break::FieldRemoved | Break::Doubtful | Break::Default | Break::Other => false,
    }
}
