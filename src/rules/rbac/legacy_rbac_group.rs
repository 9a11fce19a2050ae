use crate::model::{Binding, Object, RBAC_GROUP, Role, Subject, legacy_rbac};
use crate::rbac::suggest;
use crate::rules::prelude::*;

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

const KINDS: &[&str] = &["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "SubjectAccessReview"];

fn check(cx: &Context, out: &mut Verdict) {
    for &object in cx.bundle.objects.iter().filter(|object| object.group == legacy_rbac::GROUP && KINDS.contains(&object.kind)) {
        let (at, message) = (object.node.get("apiVersion"), format!("{object} is in OpenShift's legacy RBAC group"));
        let draft = match converted(object) {
            Ok(yaml) => Draft::new(at, message, "replace it with this").yaml(yaml),
            Err(obstacle) => Draft::new(at, message, format!("it cannot be converted as it is: {obstacle}")),
        };
        let draft = draft.about(object.to_string()).maybe_related(legacy_rbac::overriding_names(object.node), "this replaces `subjects`");
        out.report(match object.is_synced {
            true => draft.effect("Hive's webhook refuses the whole SyncSet"),
            false => draft.severity(Warning).effect("only OpenShift serves this group"),
        });
    }
}

fn converted(object: Object) -> Result<String, &'static str> {
    let body = match (Role::read(object), Binding::read(object)) {
        (Some(role), _) => role_body(&role),
        (_, Some(binding)) => binding_body(&binding)?,
        _ => return Err("a SubjectAccessReview has no RBAC form; its counterpart is in authorization.k8s.io"),
    };
    Ok(format!("apiVersion: {RBAC_GROUP}/v1\nkind: {}\nmetadata:{}\n{body}", object.kind, metadata(object.node.get("metadata"))))
}

fn metadata(node: Node) -> String {
    let entry = |(key, value): (&str, Node)| match (key, value.text()) {
        ("openshift.io/reconcile-protect", protects @ ("true" | "false")) => {
            format!("\n    rbac.authorization.kubernetes.io/autoupdate: \"{}\"", protects == "false")
        }
        (key, value) => format!("\n    {}: {}", scalar(key), scalar(value)),
    };
    let fields = node.entries().filter(|(_, value)| value.exists()).map(|(key, value)| match key {
        "labels" | "annotations" => format!("\n  {key}:{}", value.entries().map(entry).join("")),
        _ => format!("\n  {}: {}", scalar(key), value.non_empty().map_or_else(|| value.to_json().to_string(), scalar)),
    });
    fields.collect()
}

fn role_body(role: &Role) -> String {
    let aggregation = role.aggregation().map(|rule| format!("aggregationRule: {}\n", rule.to_json())).unwrap_or_default();
    let rules = if role.rules.is_empty() { " []".to_owned() } else { format!("\n{}", suggest::rules_yaml(&role.rules, "")) };
    format!("{aggregation}rules:{rules}")
}

fn binding_body(binding: &Binding) -> Result<String, &'static str> {
    let role_namespace = binding.object.node.at("roleRef.namespace").non_empty();
    if role_namespace.is_some_and(|namespace| binding.is_cluster || namespace != binding.object.namespace().text()) {
        return Err("`roleRef.namespace` must be the binding's own, and a ClusterRoleBinding cannot have one");
    }
    let subjects = binding.subjects.iter().map(|subject| {
        let last_line = match subject.kind {
            Subject::ACCOUNT if subject.namespace.is_empty() => String::new(),
            Subject::ACCOUNT => format!("\n  namespace: {}", scalar(subject.namespace)),
            "User" | "Group" => format!("\n  apiGroup: {RBAC_GROUP}"),
            _ => return Err("a subject is not a user, a group or a service account"),
        };
        Ok(format!("\n- kind: {}\n  name: {}{last_line}", subject.kind, scalar(subject.name)))
    });
    let subjects = if binding.subjects.is_empty() { " []".to_owned() } else { subjects.collect::<Result<_, _>>()? };
    Ok(format!("roleRef:\n  apiGroup: {RBAC_GROUP}\n  kind: {}\n  name: {}\nsubjects:{subjects}", binding.role_kind, scalar(binding.role_name.text())))
}
