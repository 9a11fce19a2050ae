family!(
    "OperatorHub" in Operatorhub | Community | Certified | Marketplace:
    listing_invalid,
    category_invalid,
    capability_invalid,
    icon_missing,
    channel_name_unconventional,
);
