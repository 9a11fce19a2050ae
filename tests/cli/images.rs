//! Bundle images, pulled from a real registry.

mod logins;

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::proxy::Proxy;
use crate::support::registry::{DOCKER, Registry, bundle_layer, config, gzip, tar, zstd};
use crate::support::{CSV, Output, Sandbox, WATCH_ENV, base, stale_csv};

/// A bundle whose one finding, `stale-image`, shows that it was read.
fn stale_layer() -> Vec<u8> {
    bundle_layer(&stale_csv("1.1.0"))
}

fn clean_layer() -> Vec<u8> {
    bundle_layer(&base(CSV, "1.1.0"))
}

/// Checks an image on a host that speaks HTTP. Flags may follow its name.
fn pull(sandbox: &Sandbox, host: &str, name: &str) -> Output {
    sandbox.check(&format!("{host}/{name} --plain-http"))
}

fn name_by_digest(descriptor: &Value) -> String {
    format!("demo@{}", descriptor["digest"].as_str().unwrap())
}

#[test]
fn pulls_by_tag_by_digest_and_through_indexes() {
    let registry = Registry::start();
    let sandbox = Sandbox::new();
    let stale = registry.push("demo:oci", &[stale_layer()]);
    let clean = registry.push("demo:other", &[clean_layer()]);
    let no_labels = config(json!(null));
    registry.push_as("demo:docker", DOCKER, &no_labels, &[stale_layer()]);
    registry.push_index(
        "demo:amd64",
        &[(&clean, "linux/arm64"), (&stale, "linux/amd64")],
    );
    registry.push_index(
        "demo:arm64",
        &[(&clean, "unknown/unknown"), (&stale, "linux/arm64")],
    );

    for name in [
        "demo:oci",
        "demo:docker",
        "demo:amd64",
        "demo:arm64",
        &name_by_digest(&stale),
    ] {
        let output = pull(&sandbox, &registry.host, name);
        assert_eq!(output.code, 1, "{name}");
        assert_eq!(output.rules(), ["stale-image"], "{name}");
        assert_eq!(output.each("source"), [format!("{}/{name}", registry.host)]);
    }
    pull(&sandbox, &registry.host, "demo:gone").assert_failed_with("not found");
    let over_tls = sandbox.check(&format!("docker://{}/demo:oci", registry.host));
    over_tls.assert_failed_with("cannot reach the registry");
}

#[test]
fn four_nested_indexes_are_followed_and_five_are_not() {
    let registry = Registry::start();
    let sandbox = Sandbox::new();
    let mut top = registry.push("demo:0", &[stale_layer()]);
    for depth in 1..=5 {
        top = registry.push_index(&format!("demo:{depth}"), &[(&top, "linux/amd64")]);
    }

    let at_limit = pull(&sandbox, &registry.host, "demo:4");
    assert_eq!(at_limit.rules(), ["stale-image"]);
    pull(&sandbox, &registry.host, "demo:5").assert_failed_with("limit of 4 levels");
}

#[test]
fn layers_stack_in_order_whatever_their_compression() {
    let registry = Registry::start();
    let sandbox = Sandbox::new();
    let broken = "a: [";
    let first = gzip(&tar(&[
        ("manifests/hidden-by-opaque.yaml", broken),
        ("metadata/hidden-with-folder.yaml", broken),
    ]));
    let second = tar(&[
        ("manifests/whited-out.yaml", broken),
        ("manifests/.wh..wh..opq", ""),
        (".wh.metadata", ""),
    ]);
    let last = zstd(&tar(&[
        (&format!("./{CSV}"), stale_csv("1.1.0")),
        ("manifests/.wh.whited-out.yaml", String::new()),
    ]));
    let mut layers = vec![first, second, clean_layer()];
    registry.push("demo:without-last", &layers);
    layers.push(last);
    registry.push("demo:whole", &layers);

    let whole = pull(&sandbox, &registry.host, "demo:whole");
    assert_eq!(whole.rules(), ["stale-image"]);
    let without_last = pull(&sandbox, &registry.host, "demo:without-last");
    assert!(without_last.each("message")[0].contains("whited-out.yaml"));
}

#[test]
fn an_image_without_manifests_is_not_a_bundle() {
    let registry = Registry::start();
    registry.push("demo:1", &[tar(&[("bin/manager", "")])]);
    pull(&Sandbox::new(), &registry.host, "demo:1").assert_failed_with("not an operator bundle");
}

#[test]
fn the_predecessor_may_be_an_image() {
    let registry = Registry::start();
    let host = &registry.host;
    let sandbox = Sandbox::new();
    let watches_everything = base(CSV, "1.1.0").replace(WATCH_ENV, "");
    registry.push("demo:old", &[bundle_layer(&base(CSV, "1.0.0"))]);
    registry.push("demo:new", &[bundle_layer(&watches_everything)]);

    assert_eq!(pull(&sandbox, host, "demo:new").code, 0);
    let with_previous = format!("demo:new --previous {host}/demo:old");
    let output = pull(&sandbox, host, &with_previous);
    assert_eq!(output.rules()[0], "watch-exceeds-rbac");
}

#[test]
fn altered_bytes_are_refused() {
    let registry = Registry::start();
    let image = registry.push("demo:1", &[tar(&[(CSV, stale_csv("1.1.0"))])]);
    let in_layer = ("Basic Install", "Basic INSTALL");
    let in_manifest = ("tar+gzip", "tar+zstd");
    for (from, to) in [in_layer, in_manifest] {
        let proxy = Proxy::start(&registry.host, move |request| {
            let response = String::from_utf8(request.forward()).unwrap();
            response.replace(from, to).into_bytes()
        });
        let output = pull(&Sandbox::new(), &proxy.host, &name_by_digest(&image));
        output.assert_failed_with("does not have the digest");
    }
}

#[test]
fn a_silent_registry_times_out() {
    let proxy = Proxy::start("", |_| {
        std::thread::sleep(Duration::from_secs(60));
        Vec::new()
    });
    let image = "demo:1 --timeout 1 --retries 0";
    pull(&Sandbox::new(), &proxy.host, image).assert_failed_with("timed out");
}
