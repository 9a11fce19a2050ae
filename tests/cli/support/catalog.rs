//! A small catalog: versions 1.0.0 to 1.N.0 of `demo`, of which all but the first run a stale
//! image.

use serde_json::{Value, json};

use super::registry::{OCI, Registry, bundle_layer, config, gzip, tar};
use super::stale_csv;

pub const CATALOG: &str = "registry.example/index:latest";

pub fn versions(count: usize) -> Vec<String> {
    (0..count).map(|minor| format!("1.{minor}.0")).collect()
}

pub fn objects(count: usize) -> Vec<Value> {
    let name = |minor: usize| format!("demo.v1.{minor}.0");
    let entries: Vec<_> = (0..count)
        .map(|at| json!({"name": name(at), "replaces": at.checked_sub(1).map(name)}))
        .collect();
    let bundles = versions(count).into_iter().map(|version| {
        let package = json!({"packageName": "demo", "version": version});
        json!({
            "schema": "olm.bundle",
            "package": "demo",
            "name": format!("demo.v{version}"),
            "image": format!("registry.example/demo/bundle:{version}"),
            "properties": [{"type": "olm.package", "value": package}],
        })
    });
    let package = json!({"schema": "olm.package", "name": "demo", "defaultChannel": "stable"});
    let channel =
        json!({"schema": "olm.channel", "package": "demo", "name": "stable", "entries": entries});
    [package, channel].into_iter().chain(bundles).collect()
}

pub fn stream(objects: &[Value]) -> String {
    objects
        .iter()
        .fold(String::new(), |text, object| format!("{text}{object:#}\n"))
}

pub fn image_config() -> Value {
    config(json!({"operators.operatorframework.io.index.configs.v1": "/configs"}))
}

pub fn layer(objects: &[Value]) -> Vec<u8> {
    gzip(&tar(&[
        ("configs/demo/catalog.json", stream(objects)),
        ("tmp/cache/digest", "not YAML: [".into()),
    ]))
}

pub fn publish(count: usize) -> Registry {
    let registry = Registry::start();
    for version in versions(count) {
        registry.push(
            &format!("demo/bundle:{version}"),
            &[bundle_layer(&stale_csv(&version))],
        );
    }
    registry.push_as(
        "index:latest",
        OCI,
        &image_config(),
        &[layer(&objects(count))],
    );
    registry
}
