//! What the rules on watch scope share: a setting that was dropped, and how to restore it.

use serde_json::json;

use crate::kube::Workload;
use crate::operator::Watch;
use crate::outcome::Safety;
use crate::rbac::{Access, Grant, Install, Request, Scope};
use crate::rules::prelude::*;
use crate::yaml::{Change, Route};

pub const HIDDEN_SCOPE: &str = "the watch scope comes from a value that the manifests do not show";

/// Where the predecessor's setting was, when `workload` has lost it and has no new way to learn a
/// namespace.
pub fn dropped<'a>(cx: &Context<'a>, workload: &Workload) -> Option<Node<'a>> {
    // A deployment that only serves a webhook has no cache to scope.
    let serves_only_webhooks = workload.serving_cert.is_some() && !cx.is_main(workload);
    if serves_only_webhooks || !workload.watch().is_cluster_wide() {
        return None;
    }
    let previous = cx.previous_workload(workload)?;
    let before = previous.watch_setting();
    if !matches!(before.watch, Watch::Targets | Watch::OwnNamespace) {
        return None;
    }
    let old_carriers = previous.namespace_carriers();
    let has_new_carrier = workload
        .namespace_carriers()
        .iter()
        .any(|carrier| !old_carriers.contains(carrier));
    if workload.watch() == Watch::Absent && has_new_carrier {
        return None;
    }
    Some(before.node)
}

/// The predecessor's grants to the same workload, in its own namespace alone.
pub fn previous_access<'a>(cx: &Context<'a>, workload: &Workload) -> Option<Access<'a>> {
    let install = Install::new(cx.platform, None, Install::ANY_NAMESPACE);
    let account = cx.previous_workload(workload)?.account();
    Some(Access::intended(cx.predecessor()?, &install, account))
}

/// A resource that an account may list in some place.
pub struct Listable<'s, 'a> {
    pub request: Request<'a>,
    pub grant: &'s Grant<'a>,
}

pub fn listable<'s, 'a>(access: &'s Access<'a>) -> Vec<Listable<'s, 'a>> {
    let mut found = Vec::new();
    for grant in access.authored() {
        for (group, resource) in grant.rule.group_resources() {
            let request = Request::new("list", group, resource);
            if !resource.contains('/') && grant.rule.allows(&request) {
                found.push(Listable { request, grant });
            }
        }
    }
    found
}

/// Whether something that the predecessor could list only in namespaces can be listed everywhere.
/// That shows a deliberate move to watching the whole cluster.
pub fn gained_cluster_list(cx: &Context, workload: &Workload) -> bool {
    let Some(before) = previous_access(cx, workload) else {
        return false;
    };
    let Some(now) = cx.access(workload.account()) else {
        return false;
    };
    listable(&before).iter().any(|Listable { request, .. }| {
        cx.is_allowed(now.ask(request, Scope::Cluster))
            && !cx.is_allowed(before.ask(request, Scope::Cluster))
    })
}

/// The env entry that passes on the OperatorGroup's targets, under the name at `setting` if that is
/// a variable's.
pub fn targets_env(setting: Option<Node>) -> String {
    let name = setting
        .map(Node::text)
        .filter(|name| is_variable(name))
        .unwrap_or("WATCH_NAMESPACE");
    format!(
        "env:\n- name: {}\n  valueFrom:\n    fieldRef:\n      fieldPath: {}",
        scalar(name),
        Watch::TARGETS_FIELD
    )
}

fn is_variable(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Adds the fix that gives `workload` back the variable that its predecessor had at `dropped`.
pub fn with_restoring_fix(draft: Draft, cx: &Context, workload: &Workload, dropped: Node) -> Draft {
    draft.fix(
        workload.pod.file,
        restoration(cx, workload, dropped.text()),
        Safety::Safe,
    )
}

fn restoration(cx: &Context, workload: &Workload, name: &str) -> Option<Change> {
    let previous = cx.previous_workload(workload)?;
    let old = previous
        .containers
        .iter()
        .find(|container| container.env_var(name).is_some())?;
    let source = old.env_var(name)?.value_from().existing()?;
    let restored = json!({"name": name, "valueFrom": source.to_json()});
    let mut running = workload
        .containers
        .iter()
        .filter(|container| !container.is_init);
    if let Some(emptied) = running
        .clone()
        .find_map(|container| container.env_var(name))
    {
        return Change::replace(emptied.node, restored);
    }
    let container = running.find(|container| {
        container.name() == old.name() || container.image.shares_repository(&old.image)
    })?;
    Some(Change::prepend(
        Route::to(container.node)?.key("env"),
        vec![restored],
    ))
}
