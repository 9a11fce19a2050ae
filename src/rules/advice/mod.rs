pub(super) mod crd_description_empty;
pub(super) mod csv_annotations_missing;
pub(super) mod csv_name_unconventional;
pub(super) mod examples_missing;
pub(super) mod min_kube_version_missing;
pub(super) mod olm_properties_annotation;
pub(super) mod provided_api_without_example;
pub(super) mod rbac_creates_crds;
pub(super) mod resource_requests_missing;

use super::Family;

pub const FAMILY: Family = Family {
    title: "Advice",
    profiles: &[],
    rules: &[
        &min_kube_version_missing::RULE,
        &csv_annotations_missing::RULE,
        &examples_missing::RULE,
        &provided_api_without_example::RULE,
        &olm_properties_annotation::RULE,
        &crd_description_empty::RULE,
        &resource_requests_missing::RULE,
        &rbac_creates_crds::RULE,
        &csv_name_unconventional::RULE,
    ],
};
