//! The objects that OLM makes of a CSV, beside its roles and webhooks.

use anyhow::Result;
use serde_json::{Value, json};

use super::Installer;
use crate::kube::Workload;
use crate::olm::Bundle;
use crate::trial::stage::{items, scenery};
use crate::yaml::Node;

const OPERATOR_GROUP: &str = "trial";

/// A volume's name, its folder, and what the certificate and the key are called there.
const CERTIFICATE_VOLUMES: [[&str; 3]; 2] = [
    [
        "apiservice-cert",
        "/apiserver.local.config/certificates",
        "apiserver",
    ],
    [
        "webhook-cert",
        "/tmp/k8s-webhook-server/serving-certs",
        "tls",
    ],
];

impl Installer<'_> {
    pub(super) fn add_what_olm_makes(&mut self, bundle: &Bundle) -> Result<()> {
        let (api, site) = (&self.stage.api, self.site);
        let object = |version: &str, kind: &str, name: &str, spec: Value| {
            json!({
                "apiVersion": format!("operators.coreos.com/{version}"),
                "kind": kind,
                "metadata": {"name": name, "namespace": site.home},
                "spec": spec,
            })
        };
        let targets = json!({"targetNamespaces": site.targets});
        api.apply_with_status(&object("v1", "OperatorGroup", OPERATOR_GROUP, targets))?;

        let spec = bundle.csv.spec.to_json();
        let mut csv = object("v1alpha1", "ClusterServiceVersion", bundle.name, spec);
        csv["metadata"]["annotations"] = self.annotations(Node::absent(bundle.name_node.file));
        csv["status"] = json!({"phase": "Succeeded"});
        let csv = match api.apply_with_status(&csv) {
            Ok(stored) => stored,
            Err(error) => {
                let subject = "the ClusterServiceVersion".to_owned();
                return self.refused(subject, bundle.name_node.into(), error);
            }
        };
        api.apply_with_status(&object("v2", "OperatorCondition", bundle.name, json!({})))?;

        for (entry, workload) in bundle
            .csv
            .deployments()
            .items()
            .zip(&self.operator.workloads)
        {
            let mut deployment = self.deployment(bundle, entry, workload)?;
            deployment["metadata"]["ownerReferences"] = json!([scenery::owner(&csv)]);
            let subject = format!("the Deployment `{}`", workload.name.text());
            self.apply(deployment, subject, workload.name.into())?;
        }
        for service in bundle.csv.owned_api_services() {
            let note = format!("the API service `{}`", service.group());
            self.trial.left_out.insert(note);
        }
        Ok(())
    }

    /// The CSV's annotations, under those of `own`, under OLM's.
    fn annotations(&self, own: Node) -> Value {
        let of_csv = self
            .operator
            .bundle()
            .map(|bundle| bundle.csv.annotations());
        let mut annotations = json!({});
        for (key, value) in of_csv.into_iter().chain([own]).flat_map(Node::entries) {
            annotations[key] = value.text().into();
        }
        annotations["olm.operatorGroup"] = OPERATOR_GROUP.into();
        annotations["olm.operatorNamespace"] = self.site.home.as_str().into();
        annotations["olm.targetNamespaces"] = self.site.targets.join(",").into();
        annotations
    }

    fn deployment(&self, bundle: &Bundle, entry: Node, workload: &Workload) -> Result<Value> {
        let mut labels = json!({"olm.owner.kind": "ClusterServiceVersion"});
        labels["olm.owner.namespace"] = self.site.home.as_str().into();
        for (key, value) in entry.get("label").entries() {
            labels[key] = value.text().into();
        }
        let mut deployment = json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": workload.name.text(), "labels": labels},
            "spec": entry.get("spec").to_json(),
        });
        // One that has no pod is sent as it is, for the server to refuse.
        let template = deployment.pointer_mut("/spec/template");
        let Some(template) = template.filter(|one| one["metadata"].is_object()) else {
            return Ok(deployment);
        };
        template["metadata"]["annotations"] = self.annotations(workload.annotations);
        let pod = &mut template["spec"];
        let condition = json!({"name": "OPERATOR_CONDITION_NAME", "value": bundle.name});
        for container in containers(pod) {
            put(&mut container["env"], "name", condition.clone());
        }
        if let Some(name) = &workload.serving_cert {
            let secret = scenery::secret(self.stage, &self.site.home, name, &[])?;
            self.stage.api.apply(&secret)?;
            mount_certificate(pod, name);
        }
        Ok(deployment)
    }
}

fn containers(pod: &mut Value) -> impl Iterator<Item = &mut Value> {
    let list = pod.get_mut("containers").and_then(Value::as_array_mut);
    list.into_iter().flatten().filter(|one| one.is_object())
}

/// Adds an item to a list, in place of any with the same value under `key`.
fn put(list: &mut Value, key: &str, item: Value) {
    let mut kept = items(list).to_vec();
    kept.retain(|other| other[key] != item[key]);
    kept.push(item);
    *list = kept.into();
}

fn mount_certificate(pod: &mut Value, secret: &str) {
    if !pod.is_object() {
        return;
    }
    for [volume, folder, stem] in CERTIFICATE_VOLUMES {
        let files = json!([
            {"key": "tls.crt", "path": format!("{stem}.crt")},
            {"key": "tls.key", "path": format!("{stem}.key")},
        ]);
        let source = json!({"name": volume, "secret": {"secretName": secret, "items": files}});
        put(&mut pod["volumes"], "name", source);
        for container in containers(pod) {
            let mount = json!({"name": volume, "mountPath": folder});
            put(&mut container["volumeMounts"], "mountPath", mount);
        }
    }
}
