//! Deployments and their containers.

use super::{Image, Object};
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct Container<'a> {
    pub node: Node<'a>,
    pub image: Image<'a>,
    pub is_init: bool,
}

impl<'a> Container<'a> {
    pub fn name(&self) -> &'a str {
        self.node.get("name").text()
    }

    pub fn env(&self) -> impl DoubleEndedIterator<Item = EnvVar<'a>> + use<'a> {
        self.node.get("env").items().map(EnvVar::read)
    }

    pub fn env_var(&self, name: &str) -> Option<EnvVar<'a>> {
        self.env().find(|variable| variable.name.text() == name)
    }

    pub fn command_line(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.node
            .get("command")
            .items()
            .chain(self.node.get("args").items())
    }
}

/// An entry of a container's `env`.
#[derive(Clone, Copy)]
pub struct EnvVar<'a> {
    pub node: Node<'a>,
    pub name: Node<'a>,
}

impl<'a> EnvVar<'a> {
    fn read(node: Node<'a>) -> Self {
        Self {
            node,
            name: node.get("name"),
        }
    }

    pub fn value(&self) -> Node<'a> {
        self.node.get("value")
    }

    pub fn value_from(&self) -> Node<'a> {
        self.node.get("valueFrom")
    }
}

pub struct Workload<'a> {
    pub name: Node<'a>,
    /// Empty under OLM, which installs where the user says.
    pub namespace: &'a str,
    pub pod: Node<'a>,
    pub selector: Node<'a>,
    /// The pod's, in a CSV.
    pub labels: Node<'a>,
    pub containers: Vec<Container<'a>>,
    /// The Secret that OLM makes for a deployment that serves a webhook or an APIService.
    pub serving_cert: Option<String>,
}

impl<'a> Workload<'a> {
    pub fn read(name: Node<'a>, pod: Node<'a>) -> Self {
        let containers = |field, is_init| {
            pod.get(field).items().map(move |node| Container {
                node,
                image: Image::read(node.get("image")),
                is_init,
            })
        };
        let containers = containers("containers", false)
            .chain(containers("initContainers", true))
            .collect();
        let absent = Node::absent(pod.file);
        Self {
            name,
            namespace: "",
            pod,
            selector: absent,
            labels: absent,
            containers,
            serving_cert: None,
        }
    }

    pub fn of_object(object: Object<'a>) -> Option<Self> {
        let path = match (object.group, object.kind) {
            ("", "Pod") => "spec",
            ("batch", "CronJob") => "spec.jobTemplate.spec.template.spec",
            ("batch", "Job") | (_, "DeploymentConfig") => "spec.template.spec",
            ("apps" | "extensions", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet") => {
                "spec.template.spec"
            }
            _ => return None,
        };
        let is_test = object
            .node
            .at("metadata.annotations")
            .entry("helm.sh/hook")
            .text()
            .starts_with("test");
        let workload = Self::read(object.node.at("metadata.name"), object.node.at(path));
        (!is_test).then_some(Self {
            namespace: object.namespace().text(),
            selector: object.node.at("spec.selector"),
            ..workload
        })
    }

    pub fn account_node(&self) -> Node<'a> {
        let (current, deprecated) = (
            self.pod.get("serviceAccountName"),
            self.pod.get("serviceAccount"),
        );
        if current.non_empty().is_none() && deprecated.non_empty().is_some() {
            deprecated
        } else {
            current
        }
    }

    pub fn account(&self) -> &'a str {
        self.account_node().non_empty().unwrap_or("default")
    }
}
