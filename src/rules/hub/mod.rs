pub(super) mod capability_invalid;
pub(super) mod category_invalid;
pub(super) mod channel_name_unconventional;
pub(super) mod icon_missing;
pub(super) mod listing_invalid;

use super::{Family, Profile};

pub const FAMILY: Family = Family {
    title: "OperatorHub",
    profiles: &[
        Profile::Operatorhub,
        Profile::Community,
        Profile::Certified,
        Profile::Marketplace,
    ],
    rules: &[
        &listing_invalid::RULE,
        &category_invalid::RULE,
        &capability_invalid::RULE,
        &icon_missing::RULE,
        &channel_name_unconventional::RULE,
    ],
};
