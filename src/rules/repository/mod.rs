pub(super) mod bundle_object_in_catalog;
pub(super) mod bundle_registry_not_allowed;
pub(super) mod ci_config_invalid;
pub(super) mod folder_version_mismatch;
pub(super) mod network_policy_shipped;
pub(super) mod package_name_mismatch;
pub(super) mod release_config_invalid;
pub(super) mod replaces_unavailable;

use super::{Draft, Family, Profile};
use crate::olm::shape::Shape;
use crate::yaml::{File, Node};

pub const FAMILY: Family = Family {
    title: "Operator repositories",
    profiles: &[
        Profile::Operatorhub,
        Profile::Community,
        Profile::Certified,
        Profile::Marketplace,
    ],
    rules: &[
        &ci_config_invalid::RULE,
        &release_config_invalid::RULE,
        &package_name_mismatch::RULE,
        &folder_version_mismatch::RULE,
        &network_policy_shipped::RULE,
        &replaces_unavailable::RULE,
        &bundle_registry_not_allowed::RULE,
        &bundle_object_in_catalog::RULE,
    ],
};

fn violations(file: &File, shape: &Shape) -> Vec<Draft> {
    if let Some(problem) = file.problem() {
        let message = format!("`{}` cannot be read: {}", file.name(), problem.cause);
        return vec![Draft::new(
            file.span(problem.offset, problem.offset + 1),
            message,
            "correct the file",
        )];
    }
    let faults = shape.faults(
        file.name(),
        file.documents().next().unwrap_or(Node::absent(file)),
    );
    faults
        .into_iter()
        .map(|fault| Draft::new(fault.at, &fault.problem, fault.cure).cause(&fault.cause))
        .collect()
}
