family!(
    "The CSV":
    csv_field_missing,
    csv_name_invalid,
    unknown_field,
    annotation_misspelt,
    install_modes_invalid,
    deployment_invalid,
    webhook_deployment_missing,
    min_kube_version_invalid,
    openshift_versions_invalid,
    examples_invalid_json,
    example_api_not_provided,
    related_image_empty,
    related_image_invalid,
);
