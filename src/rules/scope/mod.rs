pub(super) mod hardcoded_namespace;
pub(super) mod install_mode_ignored;
pub(super) mod watch_exceeds_rbac;
pub(super) mod watch_namespace_dropped;

use serde_json::json;

use super::{Context, Family};
use crate::kube::{Container, Workload};
use crate::operator::Watch;
use crate::yaml::edit::{self, Edit};
use crate::yaml::{Node, scalar};

pub const FAMILY: Family = Family {
    title: "Watch scope",
    profiles: &[],
    rules: &[
        &watch_exceeds_rbac::RULE,
        &watch_namespace_dropped::RULE,
        &install_mode_ignored::RULE,
        &hardcoded_namespace::RULE,
    ],
};

/// Where the predecessor's setting was, when `workload` has lost it and has no new way to learn a namespace.
fn dropped_setting<'a>(cx: &Context<'a>, workload: &Workload) -> Option<Node<'a>> {
    // A deployment that only serves a webhook has no cache to scope.
    let previous = cx
        .previous_workload(workload)
        .filter(|_| workload.serving_cert.is_none() || cx.is_operator(workload))?;
    let ((before, node), (now, _)) = (previous.watch(), workload.watch());
    let old_carriers = previous.namespace_carriers();
    let is_replaced = || {
        workload
            .namespace_carriers()
            .iter()
            .any(|carrier| !old_carriers.contains(carrier))
    };
    let is_dropped =
        matches!(before, Watch::Targets | Watch::OwnNamespace) && now.is_cluster_wide();
    (is_dropped && (now == Watch::Empty || !is_replaced())).then_some(node)
}

/// The env entry that passes on the OperatorGroup's targets, under the name at `setting` if that is a variable's.
fn targets_env(setting: Option<Node>) -> String {
    let is_variable = |name: &&str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let name = setting
        .map(Node::text)
        .filter(is_variable)
        .unwrap_or("WATCH_NAMESPACE");
    format!(
        "env:\n- name: {}\n  valueFrom:\n    fieldRef:\n      fieldPath: {}",
        scalar(name),
        Watch::TARGETS_FIELD
    )
}

/// The edit that gives `workload` back the variable that its predecessor had at `dropped`.
fn restored(cx: &Context, workload: &Workload, dropped: Node) -> Option<[Edit; 1]> {
    let (previous, name) = (cx.previous_workload(workload)?, dropped.text());
    let has_it = |container: &&Container| container.env().any(|env| env.get("name").text() == name);
    let old = previous.containers.iter().find(has_it)?;
    let entry = old.env().find(|env| env.get("name").text() == name)?;
    let source = entry.get("valueFrom").existing()?.to_json();
    let running = || {
        workload
            .containers
            .iter()
            .filter(|container| !container.is_init)
    };
    let is_same = |container: &&Container| {
        container.name() == old.name() || container.image.shares_repository(&old.image)
    };
    let container = running().find(has_it).or_else(|| running().find(is_same))?;
    let added = json!([{"name": name, "valueFrom": source}]);
    let edit = match container.env().find(|env| env.get("name").text() == name) {
        Some(emptied) => edit::set(emptied, "value", "valueFrom", &source),
        None if container.node.get("env").exists() => {
            edit::prepend(container.node.get("env"), added.as_array()?)
        }
        None => edit::set(container.node, "env", "env", &added),
    };
    edit.map(|edit| [edit])
}
