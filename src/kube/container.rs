//! The containers of a pod.

use super::Image;
use crate::yaml::Node;

/// An entry of a pod's `containers` or `initContainers`.
#[derive(Clone, Copy)]
pub struct Container<'a> {
    pub node: Node<'a>,
    pub image: Image<'a>,
    pub is_init: bool,
}

impl<'a> Container<'a> {
    pub(super) fn read(node: Node<'a>) -> Self {
        Self {
            node,
            image: Image::read(node.get("image")),
            is_init: false,
        }
    }

    pub(super) fn read_init(node: Node<'a>) -> Self {
        Self {
            is_init: true,
            ..Self::read(node)
        }
    }

    pub fn name(&self) -> &'a str {
        self.name_node().text()
    }

    pub fn name_node(&self) -> Node<'a> {
        self.node.get("name")
    }

    pub fn env(&self) -> impl DoubleEndedIterator<Item = EnvVar<'a>> + use<'a> {
        self.node.get("env").items().map(EnvVar::read)
    }

    pub fn env_var(&self, name: &str) -> Option<EnvVar<'a>> {
        self.env().find(|variable| variable.name.text() == name)
    }

    /// The words of `command`, then those of `args`.
    pub fn command_line(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let command = self.node.get("command").items();
        let arguments = self.node.get("args").items();
        command.chain(arguments)
    }

    /// A map from a resource, such as `cpu`, to a quantity.
    pub fn resource_requests(&self) -> Node<'a> {
        self.node.at("resources.requests")
    }

    /// A map from a resource, such as `cpu`, to a quantity.
    pub fn resource_limits(&self) -> Node<'a> {
        self.node.at("resources.limits")
    }

    pub fn volume_mounts(&self) -> impl Iterator<Item = VolumeMount<'a>> + use<'a> {
        self.node.get("volumeMounts").items().map(VolumeMount::read)
    }

    /// The `name` of each port. A port need not have one.
    pub fn port_names(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.node.get("ports").items().map(|port| port.get("name"))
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

/// An entry of a container's `volumeMounts`.
pub struct VolumeMount<'a> {
    /// The name of one of the pod's volumes.
    pub volume: Node<'a>,
    pub path: &'a str,
}

impl<'a> VolumeMount<'a> {
    fn read(node: Node<'a>) -> Self {
        Self {
            volume: node.get("name"),
            path: node.get("mountPath").text(),
        }
    }
}
