//! The settings of a pod that admission judges.

use crate::kube::{Container, Workload};
use crate::yaml::{Kind, Node};

/// One thing that admission refuses in a pod.
pub struct Objection<'a> {
    /// Baselines store this, so it never changes.
    pub name: &'static str,
    pub at: Node<'a>,
    /// What the pod does, as the rest of a sentence.
    pub what: String,
}

impl<'a> Objection<'a> {
    pub(super) fn new(name: &'static str, at: Node<'a>, what: impl Into<String>) -> Self {
        let what = what.into();
        Self { name, at, what }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pod<'w, 'a>(pub &'w Workload<'a>);

impl<'w, 'a> Pod<'w, 'a> {
    pub fn field(self, path: &str) -> Node<'a> {
        self.0.pod.at(path)
    }

    pub fn containers(self) -> impl Iterator<Item = &'w Container<'a>> {
        self.0.containers.iter()
    }

    /// A field of the pod's own `securityContext`.
    pub fn setting(self, path: &str) -> Node<'a> {
        self.field("securityContext").at(path)
    }

    /// A field of each container's own `securityContext`, whether or not it is set.
    pub fn of_containers(self, path: &str) -> impl Iterator<Item = Node<'a>> {
        self.containers()
            .map(move |container| container.node.get("securityContext").at(path))
    }

    /// Every place that sets such a field: the pod, then its containers.
    pub fn anywhere(self, path: &str) -> impl Iterator<Item = Node<'a>> {
        let all = std::iter::once(self.setting(path)).chain(self.of_containers(path));
        all.filter(|value| value.exists())
    }

    /// What holds for each container: its own value, else the pod's.
    pub fn effective(self, path: &str) -> impl Iterator<Item = Node<'a>> {
        let shared = self.setting(path).existing();
        self.of_containers(path)
            .map(move |own| own.existing().or(shared).unwrap_or(own))
    }

    pub fn added_capabilities(self) -> impl Iterator<Item = Node<'a>> {
        self.of_containers("capabilities.add").flat_map(Node::items)
    }

    /// The key of each volume's source, such as `hostPath`, with its value.
    pub fn volume_sources(self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let fields = self.field("volumes").items().flat_map(Node::entries);
        fields.filter(|(_, value)| value.kind() == Kind::Map)
    }

    /// On the host's network, each port of a container becomes a host port.
    pub fn host_port(self) -> Option<Node<'a>> {
        let is_on_host = self.field("hostNetwork").is_true();
        let ports = self
            .containers()
            .flat_map(|one| one.node.get("ports").items());
        let mut numbers = ports.map(|port| {
            let written = port.get("hostPort");
            if is_on_host && !written.exists() {
                port.get("containerPort")
            } else {
                written
            }
        });
        numbers.find(|number| !matches!(number.text(), "" | "0"))
    }

    pub fn sysctl_names(self) -> impl Iterator<Item = Node<'a>> {
        let sysctls = self.setting("sysctls").items();
        sysctls.map(|sysctl| sysctl.get("name"))
    }

    /// Its root is not the node's, so some settings are harmless in it.
    pub fn has_user_namespace(self) -> bool {
        is_false(self.field("hostUsers"))
    }
}

pub(super) fn is_false(value: Node) -> bool {
    value.kind() == Kind::Bool && !value.is_true()
}
