//! One Kubernetes object.

use crate::yaml::Node;

/// The kinds that a bundle may ship. OLM compares the kind alone, never the group.
const BUNDLE_KINDS: &[&str] = &[
    "ClusterRole",
    "ClusterRoleBinding",
    "ClusterServiceVersion",
    "ConfigMap",
    "ConsoleCLIDownload",
    "ConsoleLink",
    "ConsolePlugin",
    "ConsoleQuickStart",
    "ConsoleYAMLSample",
    "CustomResourceDefinition",
    "NetworkPolicy",
    "PodDisruptionBudget",
    "PodMonitor",
    "PriorityClass",
    "PrometheusRule",
    "Role",
    "RoleBinding",
    "Secret",
    "Service",
    "ServiceAccount",
    "ServiceMonitor",
    "VerticalPodAutoscaler",
];

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub node: Node<'a>,
    pub group: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
}

impl<'a> Object<'a> {
    pub const CSV: &'static str = "ClusterServiceVersion";

    pub fn read(node: Node<'a>) -> Option<Self> {
        let (group, _) = Self::split_api_version(node.get("apiVersion").text());
        Some(Self { node, group, kind: node.get("kind").non_empty()?, name: node.at("metadata.name").text() })
    }

    pub fn split_api_version(api_version: &str) -> (&str, &str) {
        api_version.split_once('/').unwrap_or(("", api_version))
    }

    pub fn may_ship_in_bundle(&self) -> bool {
        BUNDLE_KINDS.contains(&self.kind)
    }
}

impl std::fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} `{}`", self.kind, self.name)
    }
}
