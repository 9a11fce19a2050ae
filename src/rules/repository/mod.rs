//! What the pipeline of every operator repository asks of a package.

pub(super) mod bundle_object_in_catalog;
pub(super) mod bundle_registry_not_allowed;
pub(super) mod ci_config_invalid;
pub(super) mod folder_version_mismatch;
pub(super) mod network_policy_shipped;
pub(super) mod package_name_mismatch;
pub(super) mod release_config_invalid;
pub(super) mod replaces_unavailable;

use super::{Draft, Family, Profile};
use crate::kube::Fault;
use crate::yaml::File;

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

/// The finding for a configuration file that does not parse, if this is one.
fn syntax_error(file: &File) -> Option<Draft> {
    let problem = file.problem()?;
    let at = file.span(problem.offset, problem.offset + 1);
    let message = format!("`{}` cannot be read: {}", file.name(), problem.cause);
    Some(Draft::new(at, message, "correct the file").parts([file.problem_line()]))
}

/// The finding for a field that breaks its file's schema.
fn schema_violation(fault: Fault) -> Draft {
    Draft::new(fault.at, fault.problem, fault.cure).cause(&fault.cause)
}
