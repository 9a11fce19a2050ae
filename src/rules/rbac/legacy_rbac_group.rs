use serde_json::{Value, json};

use crate::kube::{Binding, Object, RBAC_GROUP, Role, Subject, legacy_rbac};
use crate::rbac::suggest;
use crate::rules::prelude::*;
use crate::yaml::edit;

pub const RULE: Rule = Rule {
    id: "legacy-rbac-group",
    severity: Error,
    summary: "An object is in OpenShift's legacy group `authorization.openshift.io`",
    doc: "\
Hive refuses a SyncSet or SelectorSyncSet that holds such a role, binding or access review, so there it is an error.
Elsewhere it is a warning, since only OpenShift serves the group.

The help is the object as OpenShift converts it. Mind that `userNames` or `groupNames`, even an empty one, replaces
`subjects`, and that `roleRef.namespace` alone decides between a Role and a ClusterRole.",
    check: Check::Install(check),
};

const KINDS: &[&str] = &[
    "Role",
    "RoleBinding",
    "ClusterRole",
    "ClusterRoleBinding",
    "SubjectAccessReview",
];

fn check(cx: &Context, out: &mut Verdict) {
    for &object in cx
        .bundle
        .objects
        .iter()
        .filter(|object| object.group == legacy_rbac::GROUP && KINDS.contains(&object.kind))
    {
        let (at, message) = (
            object.node.get("apiVersion"),
            format!("{object} is in OpenShift's legacy RBAC group"),
        );
        let draft = match converted(object) {
            Ok(wanted) => Draft::new(at, message, "replace it with this")
                .yaml(edit::block(&wanted, ""))
                .fix(edit::rewrite(object.node, &wanted)),
            Err(obstacle) => Draft::new(
                at,
                message,
                format!("it cannot be converted as it is: {obstacle}"),
            ),
        };
        let draft = draft.cause(&object.cause()).maybe_related(
            legacy_rbac::overriding_names(object.node),
            "this replaces `subjects`",
        );
        out.report(match object.is_synced {
            true => draft.effect("Hive's webhook refuses the whole SyncSet"),
            false => draft
                .severity(Warning)
                .effect("only OpenShift serves this group"),
        });
    }
}

fn converted(object: Object) -> Result<Value, &'static str> {
    let mut wanted = json!({"apiVersion": format!("{RBAC_GROUP}/v1"), "kind": object.kind, "metadata": metadata(object)});
    match (Role::read(object), Binding::read(object)) {
        (Some(role), _) => {
            wanted["rules"] = role.rules.iter().map(suggest::rule_json).collect();
            role.aggregation()
                .into_iter()
                .for_each(|rule| wanted["aggregationRule"] = rule.to_json());
        }
        (_, Some(binding)) => {
            wanted["subjects"] = subjects(&binding)?;
            wanted["roleRef"] = json!({"apiGroup": RBAC_GROUP, "kind": binding.role_kind, "name": binding.role_name.text()});
        }
        _ => {
            return Err(
                "a SubjectAccessReview has no RBAC form; its counterpart is in authorization.k8s.io",
            );
        }
    }
    Ok(wanted)
}

fn metadata(object: Object) -> Value {
    let mut metadata = object.node.get("metadata").to_json();
    if let Some(annotations) = metadata
        .get_mut("annotations")
        .and_then(Value::as_object_mut)
        && let Some(protects) = annotations.remove("openshift.io/reconcile-protect")
    {
        let updates = protects != "true" && protects != true;
        annotations.insert(
            "rbac.authorization.kubernetes.io/autoupdate".into(),
            updates.to_string().into(),
        );
    }
    metadata
}

fn subjects(binding: &Binding) -> Result<Value, &'static str> {
    let role_namespace = binding.object.node.at("roleRef.namespace").non_empty();
    if role_namespace.is_some_and(|namespace| {
        binding.is_cluster || namespace != binding.object.namespace().text()
    }) {
        return Err(
            "`roleRef.namespace` must be the binding's own, and a ClusterRoleBinding cannot have one",
        );
    }
    let subjects = binding.subjects.iter().map(
        |&Subject {
             kind,
             name,
             namespace,
             ..
         }| match kind {
            Subject::ACCOUNT if namespace.is_empty() => Ok(json!({"kind": kind, "name": name})),
            Subject::ACCOUNT => Ok(json!({"kind": kind, "name": name, "namespace": namespace})),
            "User" | "Group" => Ok(json!({"apiGroup": RBAC_GROUP, "kind": kind, "name": name})),
            _ => Err("a subject is not a user, a group or a service account"),
        },
    );
    subjects.collect()
}
