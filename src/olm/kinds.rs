//! The kinds of object that OLM installs from a bundle.

use crate::kube::Object;

/// What both opm and OLM v0 take: `supportedResources` in operator-registry, less the PodMonitor,
/// which `supportedKinds` in operator-lifecycle-manager lacks.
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

/// OLM compares the kind alone, never the group.
pub fn may_ship_in_bundle(object: &Object) -> bool {
    BUNDLE_KINDS.contains(&object.kind)
}
