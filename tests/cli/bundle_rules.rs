//! What the case files cannot say of the rules about bundles: skips, places and fingerprints.

use std::fs;

use crate::support::{CSV, Output, Sandbox};

fn first_version() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bundle("demo/1.0.0", "1.0.0");
    sandbox
}

fn is_skipped(output: &Output, rule: &str) -> bool {
    let report = output.json();
    let skips = report["skipped"].as_array().unwrap();
    skips.iter().any(|skip| skip["rule"] == rule)
}

#[test]
fn an_empty_csv_file_is_named_under_the_fingerprint_of_an_absent_one() {
    let sandbox = first_version();
    let path = format!("demo/1.0.0/{CSV}");
    sandbox.write(&path, "");
    let empty = sandbox.check("demo");
    assert_eq!(
        empty.each("message"),
        ["the bundle has no ClusterServiceVersion: `demo.clusterserviceversion.yaml` is empty"]
    );
    assert_eq!(empty.findings()[0]["location"]["path"], path);

    fs::remove_file(sandbox.path(&path)).unwrap();
    let absent = sandbox.check("demo");
    assert_eq!(empty.each("fingerprint"), absent.each("fingerprint"));
}

#[test]
fn a_rule_that_compares_versions_is_skipped_for_the_first() {
    let output = first_version().check("demo --profile community,olm-v1");
    assert!(is_skipped(&output, "v1-crd-upgrade-unsafe"));
    assert!(is_skipped(&output, "csv-prefix-changed"));
    assert!(is_skipped(&output, "install-mode-dropped"));
}

#[test]
fn a_bundle_that_supports_every_mode_needs_no_earlier_version() {
    let sandbox = first_version();
    let path = format!("demo/1.0.0/{CSV}");
    sandbox.edit(&path, "supported: false", "supported: true");
    assert!(!is_skipped(&sandbox.check("demo"), "install-mode-dropped"));
}
