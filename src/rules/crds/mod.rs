pub(super) mod crd_api_approval_missing;
pub(super) mod crd_invalid;
pub(super) mod crd_metadata_invalid;
pub(super) mod crd_not_owned;
pub(super) mod crd_preserve_unknown_fields;
pub(super) mod owned_crd_missing;

use super::{Draft, Family, only_sdk_refuses};
use crate::kube::Crd;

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

/// For something that the v1 API refuses, and that v1beta1 let pass.
fn fault_if_v1(crd: &Crd, draft: Draft) -> Draft {
    if crd.is_v1() {
        draft
    } else {
        only_sdk_refuses(draft)
    }
}
