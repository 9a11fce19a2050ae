pub(super) mod csv_prefix_changed;
pub(super) mod fbc_not_used;
pub(super) mod listing_incomplete;
pub(super) mod version_claims_conflict;

use super::{Family, Profile};

pub const FAMILY: Family = Family {
    title: "The community repository",
    profiles: &[Profile::Community],
    rules: &[
        &listing_incomplete::RULE,
        &version_claims_conflict::RULE,
        &csv_prefix_changed::RULE,
        &fbc_not_used::RULE,
    ],
};
