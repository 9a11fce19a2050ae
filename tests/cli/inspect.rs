//! `--inspect-images`

use serde_json::{Value, json};

use crate::support::proxy::{Proxy, Request, answer};
use crate::support::registry::{OCI, Registry, config, digest};
use crate::support::{CSV, Output, Sandbox, base};

/// Pushes an operator's image whose one layer holds its tag, and returns its descriptor.
fn push_operator(registry: &Registry, tag: &str, labels: Value) -> Value {
    let name = format!("demo/operator:{tag}");
    registry.push_as(&name, OCI, &config(labels), &[tag.as_bytes().to_vec()])
}

/// The descriptor of an image that no registry has.
fn unknown_image() -> Value {
    json!({"digest": digest(b"gone")})
}

/// Checks version 1.1.0, with every mention of its image pinned to `image`.
fn check_pinned(host: &str, image: &Value) -> Output {
    let pinned = format!("operator@{}", image["digest"].as_str().unwrap());
    let csv = base(CSV, "1.1.0").replace("operator:v1.1.0", &pinned);
    let sandbox = Sandbox::new();
    sandbox.mirror_to(host);
    sandbox.bundle("demo", "1.1.0");
    sandbox.write(&format!("demo/{CSV}"), csv);
    sandbox.check("demo --inspect-images --retries 0")
}

#[track_caller]
fn assert_skipped_as_refused(output: &Output) {
    assert_eq!(output.code, 0, "{output:?}");
    assert!(output.rules().is_empty(), "{output:?}");
    assert!(output.stdout.contains("refused access"), "{output:?}");
}

#[track_caller]
fn assert_outage(output: &Output, cause: &str) {
    output.assert_failed_with(cause);
    assert!(output.rules().is_empty(), "{output:?}");
    assert!(!output.stdout.contains("refused access"), "{output:?}");
}

/// Serves the tag list in two pages, with the releases on the second.
fn serve_tags_in_pages(request: &Request) -> Vec<u8> {
    let path = &request.path;
    if path.ends_with("/tags/list") {
        let link = format!("Link: <{path}?last=old>; rel=\"next\"\r\n");
        answer(200, &link, r#"{"tags": ["old"]}"#)
    } else if path.ends_with("/tags/list?last=old") {
        answer(200, "", r#"{"tags": ["v1.0.0", "v1.1.0"]}"#)
    } else {
        request.forward()
    }
}

#[test]
fn a_digest_is_traced_to_its_tag_through_pages_and_indexes_without_a_layer() {
    let registry = Registry::start();
    let old = push_operator(&registry, "old", json!({}));
    let new = push_operator(&registry, "v1.1.0", json!({}));
    let index = registry.push_index("demo/operator:v1.0.0", &[(&old, "linux/amd64")]);
    let proxy = Proxy::start(&registry.host, serve_tags_in_pages);

    for stale in [&old, &index] {
        let output = check_pinned(&proxy.host, stale);
        assert_eq!(output.code, 1);
        assert_eq!(
            output.each("message"),
            ["version 1.1.0 runs the image that is tagged `v1.0.0`"]
        );
    }
    let current = check_pinned(&proxy.host, &new);
    assert!(current.rules().is_empty(), "{current:?}");
    assert!(!current.stdout.contains("names no release"), "{current:?}");
    for layer in ["old", "v1.1.0"] {
        assert_eq!(proxy.count(&digest(layer.as_bytes())), 0);
    }
}

#[test]
fn a_version_label_counts_unless_it_is_inherited() {
    let registry = Registry::start();
    let stale = [
        json!({"org.opencontainers.image.version": "v1.0.0"}),
        json!({"name": "demo-operator", "version": "1.0.0"}),
    ];
    let not_stale = [
        json!({"name": "ubi9/ubi-minimal", "version": "1.0.0"}),
        json!({"version": "0.9"}),
        json!({"version": "1.0.0", "org.opencontainers.image.version": "1.1.0"}),
    ];

    for labels in stale {
        let image = push_operator(&registry, "build", labels.clone());
        let output = check_pinned(&registry.host, &image);
        assert_eq!(output.rules(), ["stale-image"], "{labels}");
    }
    for labels in not_stale {
        let image = push_operator(&registry, "build", labels.clone());
        let output = check_pinned(&registry.host, &image);
        assert!(output.rules().is_empty(), "{labels}");
    }
}

#[test]
fn an_image_that_is_gone_or_is_a_chart_is_missing() {
    let registry = Registry::start();
    let name = "demo/operator:chart";
    let config = registry.push_blob(name, "application/vnd.cncf.helm.config.v1+json", b"{}");
    let manifest = json!({"schemaVersion": 2, "mediaType": OCI, "config": config, "layers": []});
    let chart = registry.push_manifest(name, &manifest);

    let as_chart = check_pinned(&registry.host, &chart);
    assert!(as_chart.each("message")[0].contains("not a container image"));
    let as_gone = check_pinned(&registry.host, &unknown_image());
    assert_eq!(as_gone.rules(), ["image-missing"]);
}

fn check_when_registry_answers(status: u16) -> Output {
    let proxy = Proxy::start("", move |_| answer(status, "", ""));
    check_pinned(&proxy.host, &unknown_image())
}

fn check_when_token_service_answers(status: u16) -> Output {
    let proxy = Proxy::start("", move |request| {
        if request.is_for_token() {
            answer(status, "", "")
        } else {
            request.demand_token()
        }
    });
    check_pinned(&proxy.host, &unknown_image())
}

#[test]
fn a_refusal_of_access_is_a_skip() {
    for status in [401, 403] {
        assert_skipped_as_refused(&check_when_registry_answers(status));
        assert_skipped_as_refused(&check_when_token_service_answers(status));
    }
}

#[test]
fn an_outage_of_the_registry_is_a_failure() {
    let output = check_when_registry_answers(503);
    assert_outage(&output, "the registry answered HTTP 503");
}

#[test]
fn an_outage_of_the_token_service_is_a_failure() {
    for status in [404, 429, 500, 503] {
        let output = check_when_token_service_answers(status);
        assert_outage(&output, &format!("token service answered HTTP {status}"));
    }
}
