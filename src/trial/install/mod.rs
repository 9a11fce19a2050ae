//! Puts an operator on the stage as OLM, Helm or kubectl would.

mod foreign_apis;
mod grants;
mod olm;
mod pods;
mod site;
mod webhooks;

use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::{Value, json};

pub use grants::bind;
pub use site::Site;
pub use webhooks::remove_webhooks;

use super::Release;
use super::exercise::Examples;
use super::stage::{ApiError, Stage, aggregation, scenery, stand_in_api, text};
use crate::kube::{CRD_KIND, Object, RBAC_GROUP, legacy_conversion};
use crate::observed::{Refusal, Trial};
use crate::operator::Operator;
use crate::text::Span;

const RBAC_KINDS: [&str; 4] = ["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"];

#[derive(Default)]
pub struct Installed {
    /// As the server has stored them, the operator's own first.
    pub pods: Vec<Value>,
    /// The paths of the grants, workloads and webhooks.
    pub replaced_on_upgrade: Vec<String>,
}

struct Installer<'i> {
    stage: &'i Stage,
    operator: &'i Operator<'i>,
    site: &'i Site<'i>,
    trial: &'i mut Trial,
    installed: Installed,
    /// As the server has stored them.
    workloads: Vec<Value>,
}

/// What the server refuses is recorded in `trial`. If that would stop a real install, it fails.
pub fn install(
    stage: &Stage,
    release: &Release,
    site: &Site,
    examples: &Examples,
    trial: &mut Trial,
) -> Result<Installed> {
    let operator = release.operator;
    let mut installer = Installer {
        stage,
        operator,
        site,
        trial,
        installed: Installed::default(),
        workloads: Vec::new(),
    };
    installer.add_namespaces()?;
    let foreign = foreign_apis::of(operator, site, examples);
    stand_in_api::serve(&stage.api, &foreign);
    for name in foreign.iter().map(|api| api.crd_name()).unique() {
        // This only saves time, and the server may have refused the stand-in.
        let _ = stand_in_api::backdate(&stage.api, &name);
    }
    let objects = operator
        .objects
        .iter()
        .filter(|object| is_installed(object));
    let (webhooks, others): (Vec<&Object>, Vec<_>) =
        objects.partition(|one| webhooks::is_one(one.kind));
    let (crds, others): (Vec<&Object>, Vec<_>) =
        others.into_iter().partition(|one| one.kind == CRD_KIND);
    let crds = installer.apply_shipped(crds)?;
    stand_in_api::wait_until_served(&stage.api, &crds);
    for crd in &crds {
        stand_in_api::backdate(&stage.api, text(&crd["metadata"]["name"]))?;
    }
    installer.add_accounts()?;
    installer.apply_shipped(others)?;
    installer.add_grants()?;
    aggregation::aggregate(&stage.api)?;
    if let Some(bundle) = operator.bundle() {
        installer.add_what_olm_makes(bundle)?;
    }
    installer.add_pods()?;
    // They come last, since nothing serves them yet.
    installer.apply_shipped(webhooks)?;
    if let Some(bundle) = operator.bundle() {
        installer.register_webhooks(bundle)?;
    }

    let mut refusals = installer.trial.install_refusals.iter();
    let stopping = refusals.find(|one| one.excuse.is_none() || installer.installed.pods.is_empty());
    if let Some(refusal) = stopping {
        bail!("the server refused {}", refusal.subject);
    }
    if let Some(refusal) = installer.trial.install_refusals.first() {
        installer.trial.doubt = Some(format!("it ran without {}", refusal.subject));
    }
    Ok(installer.installed)
}

fn is_installed(object: &Object) -> bool {
    let hooks = object.annotations().entry("helm.sh/hook").text();
    !object.is_synced && (hooks.is_empty() || hooks.contains("install"))
}

/// What others need comes first, and the order is otherwise kept.
fn rank(object: &Object) -> usize {
    let first = ["Namespace", "PriorityClass", "ServiceAccount"];
    let place = first.iter().position(|&kind| kind == object.kind);
    place.unwrap_or(first.len())
}

impl Installer<'_> {
    fn add_namespaces(&mut self) -> Result<()> {
        let site = self.site;
        for name in itertools::chain([&site.home, &site.workspace], &site.targets) {
            scenery::add_namespace(self.stage, name)?;
        }
        if let Some(level) = site.pod_security {
            let labels = json!({"pod-security.kubernetes.io/enforce": level.to_string()});
            let path = self.stage.api.kind("v1", "Namespace")?.path("", &site.home);
            let patch = json!({"metadata": {"labels": labels}});
            self.stage.api.patch(&path, &patch)?;
        }
        Ok(())
    }

    fn apply_shipped(&mut self, objects: Vec<&Object>) -> Result<Vec<Value>> {
        let mut stored = Vec::new();
        for object in objects.into_iter().sorted_by_key(|object| rank(object)) {
            let mut json = self.as_sent(object);
            webhooks::inject_authority(&mut json, self.stage);
            let subject = format!("the {object}");
            stored.extend(self.apply(json, subject, object.name_node().into())?);
        }
        Ok(stored)
    }

    fn as_sent(&self, object: &Object) -> Value {
        let mut json = object.node.to_json();
        if object.is_legacy_rbac() {
            json = legacy_conversion::convert(object).unwrap_or(json);
        }
        if !json["metadata"].is_object() {
            json["metadata"] = json!({});
        }
        drop_what_a_server_wrote(&mut json["metadata"]);
        json["status"] = Value::Null;
        if !self.operator.is_applied_directly() {
            json["metadata"]["namespace"] = Value::Null;
            // OLM decodes these into its own types, whatever version they state.
            if RBAC_KINDS.contains(&object.kind) {
                json["apiVersion"] = format!("{RBAC_GROUP}/v1").into();
            } else if ["ConfigMap", "Secret", "Service", "ServiceAccount"].contains(&object.kind) {
                json["apiVersion"] = "v1".into();
            }
        }
        json
    }

    /// `None` if the server has refused it.
    fn apply(&mut self, mut object: Value, subject: String, at: Span) -> Result<Option<Value>> {
        let api = &self.stage.api;
        let outcome =
            place(self.stage, &mut object, &self.site.home).and_then(|()| api.apply(&object));
        let stored = match outcome {
            Ok(stored) => stored,
            Err(error) => return self.refused(subject, at, error).map(|()| None),
        };
        let kind = text(&stored["kind"]);
        let is_workload = stored["spec"]["template"]["spec"]["containers"].is_array();
        if kind == "Namespace" {
            scenery::add_namespace(self.stage, text(&stored["metadata"]["name"]))?;
        }
        if is_workload || kind == "Pod" || RBAC_KINDS.contains(&kind) || webhooks::is_one(kind) {
            let path = api.path_of(&stored)?;
            self.installed.replaced_on_upgrade.push(path);
        }
        if is_workload {
            let id = &stored["metadata"]["uid"];
            self.workloads.retain(|old| old["metadata"]["uid"] != *id);
            self.workloads.push(stored.clone());
        }
        Ok(Some(stored))
    }

    /// Records a refusal, and fails on any other error.
    fn refused(&mut self, subject: String, at: Span, error: ApiError) -> Result<()> {
        if !error.is_refusal() && !error.is_not_found() {
            bail!("cannot create {subject}: {error}");
        }
        self.trial.install_refusals.push(Refusal {
            subject,
            place: at.into(),
            excuse: self.excuse(&error),
            message: error.message,
        });
        Ok(())
    }

    fn excuse(&self, error: &ApiError) -> Option<&'static str> {
        let says = |words| error.message.contains(words);
        if error.is_not_found() {
            Some("a cluster of another release may serve this API")
        } else if says("no PriorityClass") || says("RuntimeClass") {
            Some("a cluster may have the class that it names")
        } else if says("violates PodSecurity") && self.site.platform.is_openshift() {
            Some("OpenShift fills in some of these fields")
        } else if says("error looking up service account") && !self.operator.is_complete() {
            Some("the account may be in a file that was not given")
        } else {
            None
        }
    }
}

/// An object that was copied from a cluster has these, and a create is refused for them.
pub fn drop_what_a_server_wrote(metadata: &mut Value) {
    if let Some(fields) = metadata.as_object_mut() {
        fields
            .retain(|key, _| !["managedFields", "resourceVersion", "uid"].contains(&key.as_str()));
    }
}

/// Gives an object the namespace `default` if it needs one, and sees that its namespace exists.
pub fn place(stage: &Stage, object: &mut Value, default: &str) -> Result<(), ApiError> {
    let is_namespaced = stage.api.kind_of(object)?.is_namespaced;
    let namespace = &mut object["metadata"]["namespace"];
    if !is_namespaced {
        *namespace = Value::Null;
    } else if text(namespace).is_empty() {
        *namespace = default.into();
    } else if namespace != default {
        scenery::add_namespace(stage, text(namespace))?;
    }
    Ok(())
}
