//! What the pipelines of the certified and the marketplace repositories ask for.

pub(super) mod graph_pruned;

use super::{Family, Profile};

pub const FAMILY: Family = Family {
    title: "The certified repositories",
    profiles: &[Profile::Certified, Profile::Marketplace],
    rules: &[&graph_pruned::RULE],
};
