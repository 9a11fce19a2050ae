//! Which rules stand for which static tests of operator-pipelines.
//!
//! A repository's `config.yaml` waives tests by name, and the pipeline's reports name them too.

/// A `check_` function in operator-pipelines, and the rules that find what it finds.
struct StaticTest {
    /// Its folder under `static_tests` there.
    suite: &'static str,
    name: &'static str,
    rules: &'static [&'static str],
}

const TESTS: &[StaticTest] = &[
    StaticTest {
        suite: "common",
        name: "check_operator_name",
        rules: &["package-name-mismatch"],
    },
    StaticTest {
        suite: "common",
        name: "check_operator_version_directory_name",
        rules: &["folder-version-mismatch"],
    },
    StaticTest {
        suite: "common",
        name: "check_replaces_availability",
        rules: &[
            "replaces-missing",
            "replaces-not-older",
            "replaces-unavailable",
        ],
    },
    StaticTest {
        suite: "common",
        name: "check_network_policy_presence",
        rules: &["network-policy-shipped"],
    },
    StaticTest {
        suite: "common",
        name: "check_bundle_release_config",
        rules: &["release-config-invalid"],
    },
    StaticTest {
        suite: "common",
        name: "check_validate_schema_bundle_release_config",
        rules: &["release-config-invalid"],
    },
    StaticTest {
        suite: "common",
        name: "check_schema_operator_ci_config",
        rules: &["ci-config-invalid"],
    },
    StaticTest {
        suite: "common",
        name: "check_catalog_usage_ci_config",
        rules: &["ci-config-invalid"],
    },
    StaticTest {
        suite: "common",
        name: "check_bundle_images_in_fbc",
        rules: &["bundle-registry-not-allowed"],
    },
    StaticTest {
        suite: "common",
        name: "check_olm_bundle_object_in_fbc",
        rules: &["bundle-object-in-catalog"],
    },
    StaticTest {
        suite: "community",
        name: "check_required_fields",
        rules: &["listing-incomplete"],
    },
    StaticTest {
        suite: "community",
        name: "check_dangling_bundles",
        rules: &["channel-heads-multiple", "bundle-stranded"],
    },
    StaticTest {
        suite: "community",
        name: "check_upgrade_graph_loop",
        rules: &["upgrade-cycle"],
    },
    StaticTest {
        suite: "community",
        name: "check_api_version_constraints",
        rules: &["version-claims-conflict"],
    },
    StaticTest {
        suite: "community",
        name: "check_operator_name_unique",
        rules: &["csv-prefix-changed"],
    },
    StaticTest {
        suite: "community",
        name: "check_ci_upgrade_graph",
        rules: &["ci-config-invalid"],
    },
    StaticTest {
        suite: "community",
        name: "check_using_fbc",
        rules: &["fbc-not-used"],
    },
    StaticTest {
        suite: "community",
        name: "check_osdk_bundle_validate_operatorhub",
        rules: SDK_VALIDATION_RULES,
    },
    StaticTest {
        suite: "community",
        name: "check_osdk_bundle_validate_operator_framework",
        rules: SDK_VALIDATION_RULES,
    },
    StaticTest {
        suite: "isv",
        name: "check_pruned_graph",
        rules: &["graph-pruned"],
    },
    StaticTest {
        suite: "isv",
        name: "check_marketplace_annotation",
        rules: &["marketplace-annotation-invalid"],
    },
];

/// The rules for the two tests that run the optional validators of `operator-sdk bundle validate`.
const SDK_VALIDATION_RULES: &[&str] = &[
    "listing-invalid",
    "category-invalid",
    "capability-invalid",
    "icon-missing",
    "removed-api",
];

/// The suite and the name of each test that a rule stands for.
pub fn tests_of(rule: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    TESTS
        .iter()
        .filter(move |test| test.rules.contains(&rule))
        .map(|test| (test.suite, test.name))
}

#[cfg(test)]
mod tests {
    use super::TESTS;

    /// A misspelt id would keep a waiver from ever applying.
    #[test]
    fn every_test_names_rules_that_exist() {
        for test in TESTS {
            for id in test.rules {
                assert!(crate::rules::find(id).is_ok(), "{}: {id}", test.name);
            }
        }
    }
}
