//! Catalogs, in folders and in images.

use base64::prelude::*;
use serde_json::{Value, json};

use crate::support::catalog::{CATALOG, objects, publish, stream, versions};
use crate::support::proxy::Proxy;
use crate::support::registry::{OCI, config};
use crate::support::{Sandbox, base, stale_csv};

fn add_property(bundle: &mut Value, kind: &str, value: Value) {
    bundle["properties"]
        .as_array_mut()
        .unwrap()
        .push(json!({"type": kind, "value": value}));
}

fn with_folders(root: &str, count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for version in versions(count) {
        sandbox.stale_bundle(root, &version);
    }
    sandbox
}

#[test]
fn an_image_gives_the_findings_of_the_folders_with_the_head_first() {
    let registry = publish(3);
    let sandbox = with_folders("demo", 3);
    sandbox.mirror_to(&registry.host);
    let pulled = sandbox.check(CATALOG);
    assert_eq!(
        pulled.each("source"),
        ["1.2.0", "1.1.0"].map(|version| format!("registry.example/demo/bundle:{version}"))
    );
    assert!(
        pulled.each("fingerprint").iter().eq(sandbox
            .check("demo")
            .each("fingerprint")
            .iter()
            .rev())
    );
}

#[test]
fn a_folder_is_pulled_only_on_request_and_only_as_far_as_it_is_narrowed() {
    let registry = publish(4);
    let sandbox = Sandbox::new();
    let proxy = Proxy::start(&registry.host, |request| request.forward());
    sandbox.mirror_to(&proxy.host);
    sandbox.write("catalog/all.json", stream(&objects(4)));
    let unpulled = sandbox.check("catalog");
    assert_eq!(
        (
            unpulled.code,
            &unpulled.json()["skipped"][0]["count"],
            proxy.count("/")
        ),
        (0, &json!(4), 0)
    );
    assert_eq!(
        sandbox.check("catalog --pull --heads").each("bundle"),
        ["demo.v1.3.0"]
    );
    assert_eq!(
        proxy.count("/manifests/"),
        2,
        "the head and its predecessor"
    );
    assert_eq!(
        sandbox
            .check("catalog --pull --package demo --channel stable")
            .rules()
            .len(),
        3
    );
    sandbox
        .check("catalog --package other")
        .assert_failed_with("no such package");
    sandbox
        .check("catalog --channel other")
        .assert_failed_with("nothing to check");
}

#[test]
fn embedded_objects_are_the_bundle_and_findings_point_into_the_catalog() {
    let sandbox = Sandbox::new();
    let mut objects = objects(2);
    for (bundle, version) in objects[2..].iter_mut().zip(versions(2)) {
        for text in [stale_csv(&version), base("manifests/widgets.yaml", "")] {
            add_property(
                bundle,
                "olm.bundle.object",
                json!({"data": BASE64_STANDARD.encode(text)}),
            );
        }
    }
    objects.insert(0, json!({"schema": "example.note", "package": "other"}));
    sandbox.write("catalog.json", stream(&objects));
    let output = sandbox.check("catalog.json");
    assert_eq!(output.rules(), ["stale-image"]);
    let line = output.findings()[0]["location"]["line"].as_u64().unwrap() as usize;
    assert!(
        sandbox
            .read("catalog.json")
            .lines()
            .nth(line - 1)
            .unwrap()
            .contains(&BASE64_STANDARD.encode(stale_csv("1.1.0")))
    );
}

#[test]
fn metadata_allows_some_rules_and_the_channel_gives_the_predecessor() {
    let sandbox = Sandbox::new();
    let mut objects = objects(3);
    objects[1]["entries"] = json!([{"name": "demo.v1.0.0"},
                                   {"name": "demo.v1.2.0", "replaces": "demo.v1.0.0"}]);

    objects.push(json!({
        "schema": "olm.channel",
        "package": "demo",
        "name": "fast",
        "entries": [{"name": "demo.v1.1.0"}],
    }));
    for (bundle, mode) in
        objects[2..]
            .iter_mut()
            .zip(["OwnNamespace", "AllNamespaces", "AllNamespaces"])
    {
        add_property(
            bundle,
            "olm.csv.metadata",
            json!({"installModes": [{"type": mode, "supported": true}]}),
        );
    }
    sandbox.write("catalog/catalog.json", stream(&objects));
    assert_eq!(
        sandbox
            .check("catalog --select install-mode-dropped")
            .each("bundle"),
        ["demo.v1.2.0"]
    );
    assert_eq!(
        sandbox.check("catalog --select stale-image").json()["skipped"][0]["count"],
        3
    );
}

#[test]
fn a_package_may_span_files_of_any_name_and_indexignore_leaves_some_out() {
    let sandbox = Sandbox::new();
    let objects = objects(2);
    sandbox.write(
        "catalog/packages.yml",
        format!("\u{feff}# All packages\r\n---\r\n{}\r\n", objects[0]),
    );
    sandbox.write(
        "catalog/more/graph",
        stream(&objects[1..]).replace("\"schema\"", "\"Schema\""),
    );
    sandbox.write("catalog/more/objects/service.yaml", "kind: Service\n");
    sandbox.write("catalog/README.md", "A catalog.\n");
    assert_eq!(
        sandbox.check("catalog").rules(),
        ["catalog-invalid", "catalog-invalid"]
    );
    sandbox.write("catalog/.indexignore", "*.md\r\ngraph\r\n");
    sandbox.write("catalog/more/.indexignore", "objects/\n!graph\n");
    let output = sandbox.check("catalog");
    assert_eq!((output.code, output.rules()), (0, vec![]));
}

#[test]
fn a_repository_reports_each_bundle_once_from_its_folder() {
    let sandbox = with_folders("operators/demo", 3);
    sandbox.write("catalogs/v4.19/demo/catalog.json", stream(&objects(2)));
    sandbox.write("catalogs/v4.20/demo/catalog.json", stream(&objects(3)));
    let both = ["operators/demo/1.1.0", "operators/demo/1.2.0"];
    for (target, sources) in [
        ("catalogs", &both[..]),
        ("catalogs operators", &both),
        ("catalogs/v4.19", &both[..1]),
        ("catalogs/v4.19/demo", &both[..1]),
    ] {
        assert_eq!(sandbox.check(target).each("source"), sources, "{target}");
    }
    assert_eq!(sandbox.check(".").rules().len(), 2);
}

#[test]
fn templates_name_their_bundles_by_image() {
    let registry = publish(3);
    let sandbox = Sandbox::new();
    sandbox.mirror_to(&registry.host);
    let mut entries = objects(3);
    let images: Vec<_> = entries[2..]
        .iter()
        .map(|bundle| json!({"Image": bundle["image"]}))
        .collect();
    entries[2..]
        .iter_mut()
        .for_each(|bundle| *bundle = json!({"schema": "olm.bundle", "image": bundle["image"]}));
    sandbox.write(
        "basic.yaml",
        json!({"schema": "olm.template.basic", "entries": entries}).to_string(),
    );
    sandbox.write(
        "semver.yaml",
        json!({"Schema": "olm.semver", "GenerateMajorChannels": true, "Stable": {"Bundles": images}}).to_string(),
    );
    for template in ["basic.yaml", "semver.yaml"] {
        assert_eq!(sandbox.check(template).code, 0);
        assert_eq!(
            sandbox.check(&format!("{template} --pull")).rules(),
            ["stale-image"; 2]
        );
        assert_eq!(
            sandbox
                .check(&format!("{template} --pull --heads"))
                .each("bundle"),
            ["demo.v1.2.0"]
        );
    }
}

#[test]
fn an_sqlite_catalog_is_told_how_to_migrate() {
    let registry = publish(0);
    let sandbox = Sandbox::new();
    registry.push_as(
        "index:old",
        OCI,
        &config(json!({"operators.operatorframework.io.index.database.v1": "/index.db"})),
        &[],
    );
    sandbox.mirror_to(&registry.host);
    sandbox.write("index.db", "SQLite format 3\0");
    sandbox
        .check("registry.example/index:old")
        .assert_failed_with("opm migrate");
    sandbox.check("index.db").assert_failed_with("opm migrate");
}
