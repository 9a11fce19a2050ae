use crate::kube::{Object, legacy_conversion, legacy_rbac};
use crate::outcome::Safety;
use crate::rules::prelude::*;
use crate::yaml::{Change, block};

pub const RULE: Rule = Rule {
    id: "legacy-rbac-group",
    severity: Error,
    summary: "An object is in OpenShift's legacy group `authorization.openshift.io`",
    doc: "\
Hive refuses a SyncSet or SelectorSyncSet that holds a role, a binding or an access review of this
group, so there it is an error. Elsewhere it is a warning, since only OpenShift serves the group.

The finding shows the object as OpenShift converts it. In that conversion `userNames` or
`groupNames`, even an empty one, replaces `subjects`, and `roleRef.namespace` alone decides between
a Role and a ClusterRole.",
    requires: &[],
    check: Check::Install(check),
};

/// The kinds that Hive's webhook refuses in this group.
const KINDS: &[&str] = &[
    "Role",
    "RoleBinding",
    "ClusterRole",
    "ClusterRoleBinding",
    "SubjectAccessReview",
];

fn check(cx: &Context, out: &mut Verdict) {
    for object in &cx.operator.objects {
        if object.group != legacy_rbac::GROUP || !KINDS.contains(&object.kind) {
            continue;
        }
        let draft = describe(object).cause(&object.cause()).maybe_related(
            legacy_rbac::overriding_names(object.node),
            "this replaces `subjects`",
        );
        if object.is_synced {
            out.report(draft.effect("Hive's webhook refuses the whole SyncSet"));
        } else {
            out.report(
                draft
                    .severity(Warning)
                    .effect("only OpenShift serves this group"),
            );
        }
    }
}

fn describe(object: &Object) -> Draft {
    let at = object.api_version();
    let message = format!("{object} is in OpenShift's legacy RBAC group");
    match legacy_conversion::convert(object) {
        Ok(wanted) => Draft::new(at, message, "replace it with this")
            .yaml(block(&wanted, ""))
            .fix(
                object.node.file,
                Change::replace(object.node, wanted),
                Safety::Safe,
            ),
        Err(obstacle) => Draft::new(
            at,
            message,
            format!("it cannot be converted as it is: {obstacle}"),
        ),
    }
}
