//! `--inspect-images`

use serde_json::{Value, json};

use crate::support::proxy::{Proxy, answer};
use crate::support::registry::{OCI, Registry, config, digest};
use crate::support::{CSV, Output, Sandbox, base};

fn push(registry: &Registry, tag: &str, labels: Value) -> Value {
    registry.push_as(
        &format!("demo/operator:{tag}"),
        OCI,
        &config(labels),
        &[tag.as_bytes().to_vec()],
    )
}

/// Checks version 1.1.0, with every mention of its image pinned to `image`.
fn check(host: &str, image: &Value) -> Output {
    let sandbox = Sandbox::new();
    sandbox.mirror_to(host);
    sandbox.bundle("demo", "1.1.0");
    sandbox.write(
        &format!("demo/{CSV}"),
        base(CSV, "1.1.0").replace(
            "operator:v1.1.0",
            &format!("operator@{}", image["digest"].as_str().unwrap()),
        ),
    );
    sandbox.check("demo --inspect-images --retries 0")
}

#[test]
fn a_digest_is_traced_to_its_tag_through_pages_and_indexes_without_a_layer() {
    let registry = Registry::start();
    let (old, new) = (
        push(&registry, "old", json!({})),
        push(&registry, "v1.1.0", json!({})),
    );
    let index = registry.push_index("demo/operator:v1.0.0", &[(&old, "linux/amd64")]);
    let proxy = Proxy::start(&registry.host, |request| {
        match request.path.rsplit_once("/tags/list") {
            Some((path, "")) => answer(
                200,
                &format!("Link: <{path}/tags/list?last=old>; rel=\"next\"\r\n"),
                r#"{"tags": ["old"]}"#,
            ),
            Some(_) => answer(200, "", r#"{"tags": ["v1.0.0", "v1.1.0"]}"#),
            None => request.forward(),
        }
    });
    for stale in [&old, &index] {
        let output = check(&proxy.host, stale);
        assert_eq!(
            (output.code, output.each("message")),
            (
                1,
                vec!["version 1.1.0 runs the image that is tagged `v1.0.0`".to_owned()]
            )
        );
    }
    let current = check(&proxy.host, &new);
    assert!(
        current.rules().is_empty() && !current.stdout.contains("names no release"),
        "{current:?}"
    );
    assert_eq!(
        proxy.count(&digest(b"old")) + proxy.count(&digest(b"v1.1.0")),
        0
    );
}

#[test]
fn a_version_label_counts_unless_it_is_inherited() {
    let registry = Registry::start();
    for (labels, is_stale) in [
        (json!({"org.opencontainers.image.version": "v1.0.0"}), true),
        (json!({"name": "demo-operator", "version": "1.0.0"}), true),
        (
            json!({"name": "ubi9/ubi-minimal", "version": "1.0.0"}),
            false,
        ),
        (json!({"version": "0.9"}), false),
        (
            json!({"version": "1.0.0", "org.opencontainers.image.version": "1.1.0"}),
            false,
        ),
    ] {
        let output = check(&registry.host, &push(&registry, "build", labels.clone()));
        assert_eq!(output.rules() == ["stale-image"], is_stale, "{labels}");
    }
}

#[test]
fn only_an_answer_that_proves_it_makes_an_image_missing() {
    let registry = Registry::start();
    let chart = registry.push_blob(
        "demo/operator:chart",
        "application/vnd.cncf.helm.config.v1+json",
        b"{}",
    );
    let chart = registry.push_manifest(
        "demo/operator:chart",
        &json!({"schemaVersion": 2, "mediaType": OCI, "config": chart, "layers": []}),
    );
    assert!(check(&registry.host, &chart).each("message")[0].contains("not a container image"));
    let gone = json!({"digest": digest(b"gone")});
    assert_eq!(check(&registry.host, &gone).rules(), ["image-missing"]);
    for (status, code) in [(401, 0), (403, 0), (503, 2)] {
        let output = check(
            &Proxy::start("", move |_| answer(status, "", "")).host,
            &gone,
        );
        assert_eq!(
            (
                output.code,
                output.rules(),
                output.stdout.contains("refused access")
            ),
            (code, vec![], code == 0),
            "{status}"
        );
    }
}
