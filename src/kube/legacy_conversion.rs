//! Rewrites a role or a binding of OpenShift's legacy group as Kubernetes RBAC.
//!
//! It starts from the object as it is written, and changes only what the conversion must. So a
//! template's parameters stay parameters, and a field that olmscan cannot read stays as it is.

use serde_json::{Map, Value, json};

use super::{Object, RBAC_GROUP, Subject, legacy_rbac};
use crate::yaml::{Kind, Node, Route};

type Fields = Map<String, Value>;

/// Why an object cannot be converted.
pub type Obstacle = &'static str;

pub fn convert(object: &Object) -> Result<Value, Obstacle> {
    let route = Route::to(object.node);
    let written = route
        .and_then(|route| route.find(object.node.file.as_written()))
        .unwrap_or(object.node);
    let mut fields = fields_of(written);
    set(&mut fields, "apiVersion", format!("{RBAC_GROUP}/v1").into());
    match object.kind {
        "Role" | "ClusterRole" => convert_rules(written.get("rules"), &mut fields)?,
        "RoleBinding" | "ClusterRoleBinding" => {
            convert_role_ref(object, written, &mut fields)?;
            convert_subjects(written, &mut fields)?;
        }
        _ => {
            return Err(
                "a SubjectAccessReview has no RBAC form; its counterpart is in \
                 authorization.k8s.io",
            );
        }
    }
    convert_annotations(&mut fields);
    Ok(fields.into())
}

fn fields_of(map: Node) -> Fields {
    map.entries()
        .map(|(key, value)| (key.to_owned(), value.to_json()))
        .collect()
}

/// Field names are read in any case.
fn remove(fields: &mut Fields, name: &str) {
    fields.retain(|key, _| !key.eq_ignore_ascii_case(name));
}

fn set(fields: &mut Fields, name: &str, value: Value) {
    remove(fields, name);
    fields.insert(name.to_owned(), value);
}

/// Where a list is a parameter or a slip, what it would hold is not known.
fn ensure_list(node: Node) -> Result<(), Obstacle> {
    if node.exists() && node.kind() != Kind::List {
        return Err("one of its lists is a template's parameter, or is not a list");
    }
    Ok(())
}

fn convert_annotations(fields: &mut Fields) {
    let annotations = fields
        .get_mut("metadata")
        .and_then(|metadata| metadata.get_mut("annotations"));
    if let Some(Value::Object(annotations)) = annotations
        && let Some(protects) = annotations.remove("openshift.io/reconcile-protect")
    {
        let updates = protects != "true" && protects != true;
        let key = "rbac.authorization.kubernetes.io/autoupdate";
        annotations.insert(key.into(), updates.to_string().into());
    }
}

fn convert_rules(rules: Node, role: &mut Fields) -> Result<(), Obstacle> {
    ensure_list(rules)?;
    let mut converted: Vec<Value> = Vec::new();
    // OpenShift drops a rule with restrictions. Without them it would grant more than it did.
    for rule in rules
        .items()
        .filter(|rule| !rule.get("attributeRestrictions").exists())
    {
        if rule.kind() != Kind::Map {
            return Err("one of its rules is a template's parameter, or is not a map");
        }
        converted.extend(convert_rule(rule).into_iter().map(Value::from));
    }
    set(role, "rules", converted.into());
    Ok(())
}

/// Kubernetes refuses a rule that names both resources and URLs, so such a one becomes two.
fn convert_rule(rule: Node) -> Vec<Fields> {
    let mut on_resources = fields_of(rule);
    remove(&mut on_resources, "attributeRestrictions");
    let mut on_urls = on_resources.clone();
    let has_urls = is_given(rule.get("nonResourceURLs"));
    let mut rules = Vec::new();
    if is_given(rule.get("resources")) || !has_urls {
        remove(&mut on_resources, "nonResourceURLs");
        if !is_given(rule.get("apiGroups")) {
            let group = if is_bare_wildcard(rule) { "*" } else { "" };
            set(&mut on_resources, "apiGroups", json!([group]));
        }
        rules.push(on_resources);
    }
    if has_urls {
        for name in ["apiGroups", "resources", "resourceNames"] {
            remove(&mut on_urls, name);
        }
        rules.push(on_urls);
    }
    rules
}

/// Anything but an absent or empty list. A parameter may hold items.
fn is_given(list: Node) -> bool {
    list.exists() && (list.kind() != Kind::List || list.items().len() > 0)
}

/// OpenShift takes this one shape of rule to mean every group.
fn is_bare_wildcard(rule: Node) -> bool {
    rule.get("verbs").texts() == ["*"]
        && rule.get("resources").texts() == ["*"]
        && !is_given(rule.get("resourceNames"))
        && !is_given(rule.get("nonResourceURLs"))
}

fn convert_role_ref(object: &Object, written: Node, binding: &mut Fields) -> Result<(), Obstacle> {
    let role_ref = written.get("roleRef");
    if role_ref.kind() != Kind::Map {
        return Err("its `roleRef` is absent, or is not a map");
    }
    if let Some(namespace) = role_ref.get("namespace").non_empty()
        && (object.kind == "ClusterRoleBinding"
            || namespace != written.at("metadata.namespace").text())
    {
        return Err("`roleRef.namespace` must be the binding's own, \
             and a ClusterRoleBinding cannot have one");
    }
    let converted = json!({
        "apiGroup": RBAC_GROUP,
        "kind": legacy_rbac::role_kind(role_ref),
        "name": role_ref.get("name").text(),
    });
    set(binding, "roleRef", converted);
    Ok(())
}

fn convert_subjects(written: Node, binding: &mut Fields) -> Result<(), Obstacle> {
    for name in ["subjects", "userNames", "groupNames"] {
        ensure_list(written.get(name))?;
        remove(binding, name);
    }
    let mut subjects = Vec::new();
    for Subject {
        kind,
        name,
        namespace,
        node,
    } in legacy_rbac::subjects(written)
    {
        // A subject's other fields stay. One that comes from a list of names has none.
        let mut fields = fields_of(node);
        set(&mut fields, "kind", kind.into());
        set(&mut fields, "name", name.into());
        remove(&mut fields, "namespace");
        match kind {
            Subject::ACCOUNT if namespace.is_empty() => {}
            Subject::ACCOUNT => set(&mut fields, "namespace", namespace.into()),
            "User" | "Group" => set(&mut fields, "apiGroup", RBAC_GROUP.into()),
            _ => return Err("a subject is not a user, a group or a service account"),
        }
        subjects.push(Value::from(fields));
    }
    set(binding, "subjects", subjects.into());
    Ok(())
}
