//! A rule about a package's graph or its repository says so when it lacks the evidence to judge.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use crate::support::catalog::{objects, stream};
use crate::support::{CSV, Sandbox};

const OTHER_VERSIONS_UNKNOWN: &str = "the package may have versions that are not here";

/// Why `rule` was skipped in a run of `check`.
fn reasons(sandbox: &Sandbox, arguments: &str, rule: &str) -> Vec<String> {
    let report = sandbox.check(arguments).json();
    let mut reasons = Vec::new();
    for skip in report["skipped"].as_array().unwrap() {
        if skip["rule"] == rule {
            reasons.push(skip["reason"].as_str().unwrap().to_owned());
        }
    }
    reasons
}

/// One bundle in `bundle/`, as an operator's own repository has it.
fn lone_bundle() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bundle("bundle", "1.1.0");
    sandbox
}

fn add_line_after(sandbox: &Sandbox, path: &str, existing: &str, line: &str) {
    sandbox.edit(path, existing, &format!("{existing}\n{line}"));
}

#[test]
fn a_lone_bundle_cannot_show_that_what_it_replaces_exists() {
    let sandbox = lone_bundle();
    assert!(reasons(&sandbox, "bundle", "replaces-missing").is_empty());

    let csv = format!("bundle/{CSV}");
    add_line_after(
        &sandbox,
        &csv,
        "  displayName: Demo",
        "  replaces: demo.v1.0.0",
    );
    assert_eq!(
        reasons(&sandbox, "bundle", "replaces-missing"),
        ["the versions before this one are not here"]
    );
}

#[test]
fn a_lone_bundle_cannot_show_that_its_default_channel_is_missing() {
    let sandbox = lone_bundle();
    assert!(reasons(&sandbox, "bundle", "default-channel-missing").is_empty());

    add_line_after(
        &sandbox,
        "bundle/metadata/annotations.yaml",
        "channels.v1: stable",
        "  operators.operatorframework.io.bundle.channel.default.v1: fast",
    );
    assert_eq!(
        reasons(&sandbox, "bundle", "default-channel-missing"),
        [OTHER_VERSIONS_UNKNOWN]
    );
}

#[test]
fn a_lone_bundle_cannot_show_that_its_skip_range_prunes_nothing() {
    let sandbox = lone_bundle();
    let arguments = "bundle --profile certified";
    assert!(reasons(&sandbox, arguments, "graph-pruned").is_empty());

    let csv = format!("bundle/{CSV}");
    add_line_after(
        &sandbox,
        &csv,
        "    support: Demo project",
        "    olm.skipRange: <1.1.0",
    );
    assert_eq!(
        reasons(&sandbox, arguments, "graph-pruned"),
        ["no earlier version to compare with"]
    );
}

#[test]
fn a_lone_bundle_has_no_folder_and_no_ci_config_to_be_compared_with() {
    let sandbox = lone_bundle();
    sandbox.write(
        "bundle/release-config.yaml",
        "catalog_templates: [{template_name: all.yaml, channels: [Stable]}]\n",
    );
    let arguments = "bundle --profile operatorhub";
    assert_eq!(
        reasons(&sandbox, arguments, "package-name-mismatch"),
        ["the bundle is not in a package's folder"]
    );
    assert_eq!(
        reasons(&sandbox, arguments, "release-config-invalid"),
        ["there is no ci.yaml to compare the release config with"]
    );
}

#[test]
fn bundles_without_a_package_folder_do_not_make_a_whole_channel() {
    let sandbox = Sandbox::new();
    sandbox.bundle("old", "1.0.0");
    sandbox.bundle("new", "1.1.0");
    let lone = lone_bundle();
    for rule in ["channel-heads-multiple", "bundle-stranded", "upgrade-cycle"] {
        assert!(reasons(&lone, "bundle", rule).is_empty());
        assert_eq!(reasons(&sandbox, "old new", rule), [OTHER_VERSIONS_UNKNOWN]);
    }
}

#[test]
fn an_unreadable_repository_config_allows_no_verdict_on_registries() {
    let sandbox = Sandbox::new();
    sandbox.write("config.yaml", "allowed_bundle_registries: [\n");
    sandbox.write("operators/demo/ci.yaml", "fbc: {enabled: true}\n");
    sandbox.write("catalogs/v4.20/demo/catalog.json", stream(&objects(1)));
    assert_eq!(
        reasons(&sandbox, "catalogs", "bundle-registry-not-allowed"),
        ["the repository's config.yaml could not be read"]
    );
}

/// A catalog in `catalog/` whose one bundle offers an API, and embeds only its CSV.
fn catalog_that_embeds_a_csv() -> Sandbox {
    let csv = json!({
        "kind": "ClusterServiceVersion",
        "metadata": {"name": "demo.v1.0.0"},
        "spec": {"version": "1.0.0"},
    });
    let data = BASE64_STANDARD.encode(csv.to_string());
    let bundle = json!({
        "schema": "olm.bundle",
        "package": "demo",
        "name": "demo.v1.0.0",
        "properties": [
            {"type": "olm.package", "value": {"packageName": "demo", "version": "1.0.0"}},
            {"type": "olm.gvk", "value": {"group": "a.example", "version": "v1", "kind": "Widget"}},
            {"type": "olm.bundle.object", "value": {"data": data}},
        ],
    });
    let sandbox = Sandbox::new();
    sandbox.write("catalog/catalog.json", stream(&[bundle]));
    sandbox
}

#[test]
fn embedded_objects_are_not_judged_without_the_catalogs_release() {
    let sandbox = catalog_that_embeds_a_csv();
    assert_eq!(
        reasons(
            &sandbox,
            "catalog --profile community",
            "bundle-object-in-catalog"
        ),
        ["the catalog's folder is not named for an OpenShift release"]
    );
}

#[test]
fn an_offered_api_is_not_judged_without_the_bundles_crds() {
    let sandbox = catalog_that_embeds_a_csv();
    assert_eq!(
        reasons(&sandbox, "catalog", "catalog-entry-mismatch"),
        ["an API's CRD may be among the bundle's files that were not read"]
    );
}
