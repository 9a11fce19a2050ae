mod example_refused;
mod install_refused;
mod operator_crashed;
mod permission_denied;
mod refusals;
pub(super) mod shortages;

use super::Family;

pub const FAMILY: Family = Family {
    title: "Trials",
    profiles: &[],
    rules: &[
        &permission_denied::RULE,
        &install_refused::RULE,
        &example_refused::RULE,
        &operator_crashed::RULE,
    ],
};
