pub(super) mod annotation_misspelt;
pub(super) mod csv_field_missing;
pub(super) mod csv_name_invalid;
pub(super) mod deployment_invalid;
pub(super) mod example_api_not_provided;
pub(super) mod examples_invalid_json;
pub(super) mod install_modes_invalid;
pub(super) mod min_kube_version_invalid;
pub(super) mod openshift_versions_invalid;
pub(super) mod related_image_empty;
pub(super) mod related_image_invalid;
pub(super) mod unknown_field;
pub(super) mod webhook_deployment_missing;
pub(super) mod webhook_invalid;

use super::Family;

pub const FAMILY: Family = Family {
    title: "The CSV",
    profiles: &[],
    rules: &[
        &csv_field_missing::RULE,
        &csv_name_invalid::RULE,
        &unknown_field::RULE,
        &annotation_misspelt::RULE,
        &install_modes_invalid::RULE,
        &deployment_invalid::RULE,
        &webhook_deployment_missing::RULE,
        &webhook_invalid::RULE,
        &min_kube_version_invalid::RULE,
        &openshift_versions_invalid::RULE,
        &examples_invalid_json::RULE,
        &example_api_not_provided::RULE,
        &related_image_empty::RULE,
        &related_image_invalid::RULE,
    ],
};
