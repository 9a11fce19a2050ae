//! The kinds of object that OLM installs from a bundle.

use crate::kube::Object;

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

pub fn may_ship_in_bundle(object: &Object) -> bool {
    BUNDLE_KINDS.contains(&object.kind)
}
