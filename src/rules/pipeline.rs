//! The static tests of operator-pipelines that rules stand for: `config.yaml` waives them by name.

const TESTS: &[(&str, &str, &[&str])] = &[
    ("common", "check_operator_name", &["package-name-mismatch"]),
    (
        "common",
        "check_operator_version_directory_name",
        &["folder-version-mismatch"],
    ),
    (
        "common",
        "check_replaces_availability",
        &[
            "replaces-missing",
            "replaces-not-older",
            "replaces-unavailable",
        ],
    ),
    (
        "common",
        "check_network_policy_presence",
        &["network-policy-shipped"],
    ),
    (
        "common",
        "check_bundle_release_config",
        &["release-config-invalid"],
    ),
    (
        "common",
        "check_validate_schema_bundle_release_config",
        &["release-config-invalid"],
    ),
    (
        "common",
        "check_schema_operator_ci_config",
        &["ci-config-invalid"],
    ),
    (
        "common",
        "check_catalog_usage_ci_config",
        &["ci-config-invalid"],
    ),
    (
        "common",
        "check_bundle_images_in_fbc",
        &["bundle-registry-not-allowed"],
    ),
    (
        "common",
        "check_olm_bundle_object_in_fbc",
        &["bundle-object-in-catalog"],
    ),
    (
        "community",
        "check_required_fields",
        &["listing-incomplete"],
    ),
    (
        "community",
        "check_dangling_bundles",
        &["channel-heads-multiple", "bundle-stranded"],
    ),
    ("community", "check_upgrade_graph_loop", &["upgrade-cycle"]),
    (
        "community",
        "check_api_version_constraints",
        &["version-claims-conflict"],
    ),
    (
        "community",
        "check_operator_name_unique",
        &["csv-prefix-changed"],
    ),
    (
        "community",
        "check_ci_upgrade_graph",
        &["ci-config-invalid"],
    ),
    ("community", "check_using_fbc", &["fbc-not-used"]),
    (
        "community",
        "check_osdk_bundle_validate_operatorhub",
        LISTING,
    ),
    (
        "community",
        "check_osdk_bundle_validate_operator_framework",
        LISTING,
    ),
    ("isv", "check_pruned_graph", &["graph-pruned"]),
    (
        "isv",
        "check_marketplace_annotation",
        &["marketplace-annotation-invalid"],
    ),
];

const LISTING: &[&str] = &[
    "listing-invalid",
    "category-invalid",
    "capability-invalid",
    "icon-missing",
    "removed-api",
];

/// The suites and names of the tests that a rule stands for.
pub fn tests_of(rule: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    TESTS
        .iter()
        .filter(move |(.., rules)| rules.contains(&rule))
        .map(|&(suite, name, _)| (suite, name))
}
