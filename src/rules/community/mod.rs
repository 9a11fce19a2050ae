family!(
    "The community repository" in Community:
    listing_incomplete,
    version_claims_conflict,
    csv_prefix_changed,
    fbc_not_used,
);
