//! Registers an operator's webhooks, as OLM or cert-manager would.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Installer;
use crate::olm::{Bundle, Webhook};
use crate::trial::stage::{Api, Stage, items, scenery, text};

const API_VERSION: &str = "admissionregistration.k8s.io/v1";
const KINDS: [&str; 2] = [
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
];
/// The fields that a CSV's entry shares with the server's webhook.
const PASSED_ON: [&str; 8] = [
    "admissionReviewVersions",
    "failurePolicy",
    "matchPolicy",
    "objectSelector",
    "reinvocationPolicy",
    "rules",
    "sideEffects",
    "timeoutSeconds",
];

pub fn is_one(kind: &str) -> bool {
    KINDS.contains(&kind)
}

/// Has a shipped webhook trust the stage's certificates, unless it names an authority of its own.
pub fn inject_authority(object: &mut Value, stage: &Stage) {
    let count = items(&object["webhooks"]).len();
    let places = (0..count).map(|at| format!("/webhooks/{at}/clientConfig"));
    for place in places.chain(["/spec/conversion/webhook/clientConfig".to_owned()]) {
        // Scaffolding writes a line break there, in base64.
        if let Some(client) = object.pointer_mut(&place).filter(|one| one.is_object())
            && text(&client["caBundle"]).len() <= "Cg==".len()
        {
            client["caBundle"] = BASE64_STANDARD.encode(stage.authority.pem()).into();
        }
    }
}

/// For when they do not answer. Returns whether there were any.
pub fn remove_webhooks(api: &Api) -> Result<bool> {
    let mut has_removed = false;
    for kind in KINDS {
        let removed = api.delete(&api.kind(API_VERSION, kind)?.list_path(""))?;
        has_removed |= !items(&removed["items"]).is_empty();
    }
    Ok(has_removed)
}

impl Installer<'_> {
    pub(super) fn register_webhooks(&mut self, bundle: &Bundle) -> Result<()> {
        for (at, webhook) in bundle.csv.webhooks().enumerate() {
            let Some(client) = self.serve(at, webhook)? else {
                continue;
            };
            if webhook.is_conversion() {
                self.convert_with(webhook, &client)?;
                continue;
            }
            let mut entry = json!({"name": webhook.name().text(), "clientConfig": client});
            for field in PASSED_ON {
                entry[field] = webhook.node.get(field).to_json();
            }
            if !self.site.targets.is_empty() {
                let key = "kubernetes.io/metadata.name";
                let term = json!({"key": key, "operator": "In", "values": self.site.targets});
                entry["namespaceSelector"] = json!({"matchExpressions": [term]});
            }
            let is_mutating = webhook.type_name().starts_with("Mutating");
            let configuration = json!({
                "apiVersion": API_VERSION,
                "kind": if is_mutating { KINDS[0] } else { KINDS[1] },
                "metadata": {"name": format!("webhook-{at}")},
                "webhooks": [entry],
            });
            let subject = format!("the webhook `{}`", webhook.name().text());
            self.apply(configuration, subject, webhook.node.into())?;
        }
        Ok(())
    }

    /// Adds the webhook's port to its deployment's Service, and returns how the server reaches it.
    fn serve(&mut self, at: usize, webhook: Webhook) -> Result<Option<Value>> {
        let (api, home) = (&self.stage.api, &self.site.home);
        let deployment = webhook.deployment_name().text();
        let mut workloads = self.workloads.iter();
        let Some(stored) = workloads.find(|one| one["metadata"]["name"] == deployment) else {
            let note = format!(
                "the webhook `{}`: it has no deployment",
                webhook.name().text()
            );
            self.trial.left_out.insert(note);
            return Ok(None);
        };
        let port = webhook.port().to_json().as_u64().filter(|&port| port != 0);
        let port = port.unwrap_or(443);
        let target = webhook.node.get("targetPort").existing();
        let target = target.map_or(port.into(), |target| target.to_json());

        let name = format!("{}-service", deployment.replace('.', "-"));
        let mut service = scenery::object("Service", home, &name);
        let old = api.get(&api.path_of(&service)?).unwrap_or_default();
        let mut ports = items(&old["spec"]["ports"]).to_vec();
        ports.retain(|other| other["port"] != port && other["name"].is_string());
        ports.push(json!({"name": format!("{port}-{at}"), "port": port, "targetPort": target}));
        let selector = &stored["spec"]["selector"]["matchLabels"];
        service["spec"] = json!({"ports": ports, "selector": selector});
        let subject = format!("the Service `{name}`");
        let reference = json!({
            "namespace": home,
            "name": name,
            "port": port,
            "path": webhook.path().non_empty(),
        });
        let authority = BASE64_STANDARD.encode(self.stage.authority.pem());
        let stored = self.apply(service, subject, webhook.node.into())?;
        Ok(stored.map(|_| json!({"service": reference, "caBundle": authority})))
    }

    fn convert_with(&mut self, webhook: Webhook, client: &Value) -> Result<()> {
        let api = &self.stage.api;
        let versions = webhook.review_versions().to_json();
        let settings = json!({"clientConfig": client, "conversionReviewVersions": versions});
        let patch = json!({"spec": {"conversion": {"strategy": "Webhook", "webhook": settings}}});
        for name in webhook.converted_crds().items() {
            if let Err(error) = api.patch(&api.path_of_crd(name.text())?, &patch) {
                let subject = format!("the conversion webhook of `{}`", name.text());
                self.refused(subject, name.into(), error)?;
            }
        }
        Ok(())
    }
}
