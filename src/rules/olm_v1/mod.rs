mod served_versions;
pub(super) mod v1_crd_upgrade_unsafe;
pub(super) mod v1_feature_unsupported;
pub(super) mod v1_install_mode;
pub(super) mod v1_webhook_unsupported;

use super::{Family, Profile};

pub const FAMILY: Family = Family {
    title: "OLM v1",
    profiles: &[Profile::OlmV1],
    rules: &[
        &v1_install_mode::RULE,
        &v1_feature_unsupported::RULE,
        &v1_webhook_unsupported::RULE,
        &v1_crd_upgrade_unsafe::RULE,
    ],
};
