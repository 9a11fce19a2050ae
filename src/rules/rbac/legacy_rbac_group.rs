use crate::kube::{Object, legacy_conversion, legacy_rbac};
use crate::outcome::Safety;
use crate::rbac::invalid;
use crate::rules::prelude::*;
use crate::yaml::{Change, block};

pub const RULE: Rule = Rule {
    id: "legacy-rbac-group",
    class: Class::Fault,
    severity: Error,
    summary: "An object is in OpenShift's legacy group `authorization.openshift.io`",
    doc: "\
Hive refuses a SyncSet or SelectorSyncSet that holds a role, a binding or an access review of this
group, so there it is an error. In a chart or plain manifests it is a warning, since only OpenShift
serves the group.

The finding shows the object as OpenShift converts it. In that conversion `userNames` or
`groupNames`, even an empty one, replaces `subjects`, and `roleRef.namespace` alone decides between
a Role and a ClusterRole.

OLM v0 reads a bundle's object as Kubernetes RBAC, with no conversion. That is an error when the API
server then refuses it, as it does a `roleRef` with no `kind`. It is a warning when a binding is left
with no subjects, and otherwise a note.",
    sources: &[
        "openshift/hive pkg/validating-webhooks/hive/v1/syncset_validating_admission_hook.go validateResource",
        "operator-framework/operator-lifecycle-manager pkg/controller/operators/catalog/operator.go ExecutePlan",
    ],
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
        if object.is_bundled {
            out.report(describe_bundled(cx.operator, object).cause(&object.cause()));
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

fn describe_bundled(operator: &Operator, object: &Object) -> Draft {
    let refusals = invalid::in_bundle(operator);
    let mut refusals = refusals.iter();
    if let Some(refused) = refusals.find(|one| std::ptr::eq(one.node.file, object.node.file)) {
        return describe(object)
            .related(refused.node, refused.problem)
            .effect(format!(
                "OLM does not convert it, and the install fails: {}",
                refused.refusal
            ));
    }
    let names = legacy_rbac::overriding_names(object.node);
    if names.is_some() && !object.node.get("subjects").exists() {
        return describe(object)
            .maybe_related(names, "OLM drops this")
            .severity(Warning)
            .effect("OLM does not convert it, so it binds nobody");
    }
    Draft::new(
        object.api_version(),
        format!("{object} is in OpenShift's legacy RBAC group"),
        "write it as `rbac.authorization.k8s.io/v1`",
    )
    .maybe_related(names, "OLM drops this")
    .severity(Note)
    .effect("OLM v0 applies it as Kubernetes RBAC, and drops the fields that only OpenShift has")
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
