pub(super) mod graph_pruned;

use super::Family;
use crate::model::Profile;

pub const FAMILY: Family = Family {
    title: "The certified repositories",
    profiles: &[Profile::Certified, Profile::Marketplace],
    rules: &[&graph_pruned::RULE],
};
