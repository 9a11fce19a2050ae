//! What only the pipeline of the marketplace repository asks for.

pub(super) mod marketplace_annotation_invalid;

use super::{Family, Profile};

pub const FAMILY: Family = Family {
    title: "The marketplace",
    profiles: &[Profile::Marketplace],
    rules: &[&marketplace_annotation_invalid::RULE],
};
