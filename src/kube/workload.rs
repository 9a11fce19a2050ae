//! Deployments, and the other objects that run pods.

use super::{Container, Object};
use crate::yaml::Node;

/// Something that runs pods: a deployment of a CSV, or an object such as a Deployment or a Job.
pub struct Workload<'a> {
    pub name: Node<'a>,
    /// Empty under OLM, which installs where the user says.
    pub namespace: &'a str,
    /// The pod's `spec`.
    pub pod: Node<'a>,
    pub selector: Node<'a>,
    /// The pod's labels. They are read only for a deployment of a CSV.
    pub labels: Node<'a>,
    /// The pod's annotations.
    pub annotations: Node<'a>,
    /// The init containers come last.
    pub containers: Vec<Container<'a>>,
    /// The Secret that OLM makes for a deployment that serves a webhook or an APIService.
    pub serving_cert: Option<String>,
    /// It is a Job, a CronJob or a bare Pod, which nothing keeps running.
    pub is_task: bool,
}

impl<'a> Workload<'a> {
    /// `template` is a pod, or the template of one.
    fn of_pod(name: Node<'a>, template: Node<'a>) -> Self {
        let pod = template.get("spec");
        let containers = pod.get("containers").items().map(Container::read);
        let init_containers = pod.get("initContainers").items().map(Container::read_init);
        let absent = Node::absent(pod.file);
        Self {
            name,
            namespace: "",
            pod,
            selector: absent,
            labels: absent,
            annotations: template.at("metadata.annotations"),
            containers: containers.chain(init_containers).collect(),
            serving_cert: None,
            is_task: false,
        }
    }

    /// A CSV holds no more of a Deployment than its name and its `spec`.
    pub fn of_deployment_spec(name: Node<'a>, spec: Node<'a>) -> Self {
        let template = spec.get("template");
        Self {
            selector: spec.get("selector"),
            labels: template.at("metadata.labels"),
            ..Self::of_pod(name, template)
        }
    }

    /// `None` for an object that runs no pods when the operator is installed.
    pub fn of_object(object: Object<'a>) -> Option<Self> {
        let template = pod_template(object)?;
        if is_helm_test(object) {
            return None;
        }
        Some(Self {
            namespace: object.namespace().text(),
            selector: object.node.at("spec.selector"),
            is_task: matches!(object.kind, "Job" | "CronJob" | "Pod"),
            ..Self::of_pod(object.name_node(), template)
        })
    }

    /// The account that the pods run as.
    pub fn account(&self) -> &'a str {
        self.account_node().non_empty().unwrap_or("default")
    }

    /// Where the account is named. The deprecated `serviceAccount` counts if it stands alone.
    pub fn account_node(&self) -> Node<'a> {
        let current = self.service_account_name();
        let deprecated = self.pod.get("serviceAccount");
        if current.text().is_empty() && !deprecated.text().is_empty() {
            deprecated
        } else {
            current
        }
    }

    /// The field `serviceAccountName` alone. [`Self::account`] is what the pods run as.
    pub fn service_account_name(&self) -> Node<'a> {
        self.pod.get("serviceAccountName")
    }

    pub fn restart_policy(&self) -> Node<'a> {
        self.pod.get("restartPolicy")
    }

    pub fn volume_names(&self) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        let volumes = self.pod.get("volumes").items();
        volumes.map(|volume| volume.get("name"))
    }
}

/// The template of the pods that an object runs, if it is of a kind that runs any.
fn pod_template(object: Object<'_>) -> Option<Node<'_>> {
    let path = match (object.group, object.kind) {
        ("", "Pod") => return Some(object.node),
        ("batch", "CronJob") => "spec.jobTemplate.spec.template",
        ("batch", "Job")
        | ("apps" | "extensions", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet")
        | (_, "DeploymentConfig") => "spec.template",
        _ => return None,
    };
    Some(object.node.at(path))
}

/// Helm renders a chart's tests with the rest, and creates them only for `helm test`.
fn is_helm_test(object: Object) -> bool {
    let hook = object.annotations().entry("helm.sh/hook");
    hook.text().starts_with("test")
}
