//! The settings by which one object affects the scheduling of a whole cluster.

use super::Object;
use crate::yaml::Node;

/// If the object is a PodDisruptionBudget that allows no eviction, the value that says so.
pub fn eviction_ban<'a>(object: &Object<'a>) -> Option<Node<'a>> {
    if object.kind != "PodDisruptionBudget" {
        return None;
    }
    let spec = object.node.get("spec");
    // A budget sets one of the two fields, and never both.
    if let Some(least) = spec.get("minAvailable").existing() {
        return (least.text() == "100%").then_some(least);
    }
    let most = spec.get("maxUnavailable");
    matches!(most.text(), "0" | "0%").then_some(most)
}

/// If the object is a PriorityClass for every pod that names none, the value that says so.
pub fn default_priority<'a>(object: &Object<'a>) -> Option<Node<'a>> {
    if object.kind != "PriorityClass" {
        return None;
    }
    let global_default = object.node.get("globalDefault");
    (global_default.text() == "true").then_some(global_default)
}
