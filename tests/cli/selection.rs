//! `--heads`, `--channel` and `--package` never leave out what cannot be read.

use serde_json::json;

use crate::support::catalog::{objects, stream};
use crate::support::{CSV, Sandbox};

const NARROWINGS: [&str; 3] = ["--heads", "--channel stable", "--package demo"];
const ANNOTATIONS: &str = "demo/1.1.0/metadata/annotations.yaml";

fn clean_package() -> Sandbox {
    let sandbox = Sandbox::new();
    for version in ["1.0.0", "1.1.0"] {
        sandbox.bundle(&format!("demo/{version}"), version);
    }
    sandbox
}

#[track_caller]
fn assert_each_narrowing_finds(sandbox: &Sandbox, target: &str, rule: &str) {
    for flags in NARROWINGS {
        sandbox
            .check(&format!("{target} {flags}"))
            .assert_found(rule);
    }
}

#[test]
fn a_head_whose_csv_cannot_be_parsed_or_opened_stays_in() {
    let sandbox = clean_package();
    let csv = format!("demo/1.1.0/{CSV}");
    sandbox.append(&csv, "a: [");
    assert_each_narrowing_finds(&sandbox, "demo", "manifest-invalid");
    sandbox.remove(&csv);
    sandbox.link(&csv, "gone.yaml");
    assert_each_narrowing_finds(&sandbox, "demo", "manifest-invalid");
}

#[test]
fn a_bundle_whose_channels_or_version_are_unknown_stays_in() {
    let sandbox = clean_package();
    sandbox.edit(
        &format!("demo/1.1.0/{CSV}"),
        "name: demo.v",
        "name: renamed.v",
    );
    sandbox.append(ANNOTATIONS, "a: [");
    assert_each_narrowing_finds(&sandbox, "demo", "manifest-invalid");
    sandbox.remove(ANNOTATIONS);
    assert_each_narrowing_finds(&sandbox, "demo", "bundle-annotations-invalid");

    let sandbox = clean_package();
    sandbox.edit(ANNOTATIONS, "channels.v1: stable", "channels.v1: ''");
    assert_each_narrowing_finds(&sandbox, "demo", "annotation-empty");

    let sandbox = clean_package();
    sandbox.edit(
        &format!("demo/1.1.0/{CSV}"),
        "version: 1.1.0",
        "version: next",
    );
    assert_each_narrowing_finds(&sandbox, "demo", "csv-field-missing");
}

#[test]
fn a_catalog_that_has_no_head_to_find_stays_in() {
    let sandbox = Sandbox::new();
    let mut emptied = objects(2);
    emptied[1]["entries"] = json!([]);
    let mut circular = objects(2);
    circular[1]["entries"][0]["replaces"] = json!("demo.v1.1.0");
    let mut without_channel = objects(2);
    without_channel.remove(1);
    for (catalog, rule) in [
        (emptied, "catalog-channel-invalid"),
        (circular, "upgrade-cycle"),
        (without_channel, "catalog-package-invalid"),
    ] {
        sandbox.write("index/demo/catalog.json", stream(&catalog));
        assert_each_narrowing_finds(&sandbox, "index", rule);
    }
    sandbox.write("index/demo/catalog.json", stream(&objects(2)));
    sandbox.write("index/other/catalog.json", "a: [");
    assert_each_narrowing_finds(&sandbox, "index", "catalog-invalid");
}

#[test]
fn a_ring_of_bundles_stays_in() {
    let sandbox = clean_package();
    for (version, other) in [("1.0.0", "1.1.0"), ("1.1.0", "1.0.0")] {
        sandbox.edit(
            &format!("demo/{version}/{CSV}"),
            "  displayName",
            &format!("  replaces: demo.v{other}\n  displayName"),
        );
    }
    assert_each_narrowing_finds(&sandbox, "demo", "upgrade-cycle");
}

#[test]
fn each_name_must_match_something() {
    let sandbox = clean_package();
    sandbox
        .check("demo --channel stable,typo")
        .assert_failed_with("typo: the targets have no such channel");
    sandbox
        .check("demo --package demo,typo")
        .assert_failed_with("typo: the targets have no such package");
    sandbox.commit();
    assert_eq!(sandbox.check("demo --since main --channel stable").code, 0);
    sandbox
        .check("demo --since main --channel stable,typo")
        .assert_failed_with("no such channel");
}
