pub(super) mod crd_api_approval_missing;
pub(super) mod crd_invalid;
pub(super) mod crd_metadata_invalid;
pub(super) mod crd_not_owned;
pub(super) mod crd_preserve_unknown_fields;
pub(super) mod owned_crd_missing;

use super::Family;

pub const FAMILY: Family = Family {
    title: "CRDs",
    profiles: &[],
    rules: &[
        &owned_crd_missing::RULE,
        &crd_not_owned::RULE,
        &crd_invalid::RULE,
        &crd_metadata_invalid::RULE,
        &crd_api_approval_missing::RULE,
        &crd_preserve_unknown_fields::RULE,
    ],
};
