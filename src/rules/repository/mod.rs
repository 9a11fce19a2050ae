family!(
    "Operator repositories" in Operatorhub | Community | Certified | Marketplace:
    ci_config_invalid,
    release_config_invalid,
    package_name_mismatch,
    folder_version_mismatch,
    network_policy_shipped,
    replaces_unavailable,
    bundle_registry_not_allowed,
    bundle_object_in_catalog,
);

use super::Draft;
use crate::model::shape::Shape;
use crate::yaml::{File, Node};

fn violations(file: &File, shape: &Shape) -> Vec<Draft> {
    if let Some(problem) = file.problem() {
        let message = format!("`{}` cannot be read: {}", file.name(), problem.cause);
        return vec![Draft::new(file.span(problem.offset, problem.offset + 1), message, "correct the file")];
    }
    let faults = shape.faults(file.name(), file.documents().next().unwrap_or(Node::absent(file)));
    faults.into_iter().map(|fault| Draft::new(fault.at, &fault.problem, fault.cure).about(fault.problem)).collect()
}
