//! Bundle images, pulled from a real registry.

use base64::prelude::*;
use serde_json::json;

use crate::support::proxy::{Proxy, answer};
use crate::support::registry::{DOCKER, PASSWORD, Registry, USER, bundle_layer, config, gzip, tar};
use crate::support::{CSV, Output, Sandbox, WATCH_ENV, base, stale_csv};

fn stale() -> Vec<u8> {
    bundle_layer(&stale_csv("1.1.0"))
}

fn pull(sandbox: &Sandbox, host: &str, name: &str) -> Output {
    sandbox.check(&format!("{host}/{name} --plain-http"))
}

fn login(password: &str) -> String {
    BASE64_STANDARD.encode(format!("{USER}:{password}"))
}

#[test]
fn pulls_by_tag_by_digest_and_through_indexes() {
    let (registry, sandbox) = (Registry::start(), Sandbox::new());
    let image = registry.push("demo:oci", &[stale()]);
    let other = registry.push("demo:other", &[bundle_layer(&base(CSV, "1.1.0"))]);
    registry.push_as("demo:docker", DOCKER, &config(json!(null)), &[stale()]);
    let index = registry.push_index(
        "demo:amd64",
        &[(&other, "linux/arm64"), (&image, "linux/amd64")],
    );
    registry.push_index(
        "demo:arm64",
        &[(&other, "unknown/unknown"), (&image, "linux/arm64")],
    );
    registry.push_index("demo:nested", &[(&index, "linux/amd64")]);
    let by_digest = format!("demo@{}", image["digest"].as_str().unwrap());
    for name in [
        "demo:oci",
        "demo:docker",
        "demo:amd64",
        "demo:arm64",
        "demo:nested",
        &by_digest,
    ] {
        let output = pull(&sandbox, &registry.host, name);
        assert_eq!(
            (output.code, output.rules()),
            (1, vec!["stale-image".to_owned()]),
            "{name}"
        );
        assert_eq!(output.each("source"), [format!("{}/{name}", registry.host)]);
    }
    pull(&sandbox, &registry.host, "demo:gone").assert_failed_with("not found");
    sandbox
        .check(&format!("docker://{}/demo:oci", registry.host))
        .assert_failed_with("cannot reach the registry");
}

#[test]
fn layers_stack_in_order_whatever_their_compression() {
    let (registry, sandbox) = (Registry::start(), Sandbox::new());
    let broken = "a: [";
    let layers = [
        gzip(&tar(&[
            ("manifests/hidden-by-opaque.yaml", broken),
            ("metadata/hidden-with-folder.yaml", broken),
        ])),
        tar(&[
            ("manifests/whited-out.yaml", broken),
            ("manifests/.wh..wh..opq", ""),
            (".wh.metadata", ""),
        ]),
        bundle_layer(&base(CSV, "1.1.0")),
        zstd::encode_all(
            &tar(&[
                (&format!("./{CSV}"), stale_csv("1.1.0")),
                ("manifests/.wh.whited-out.yaml", String::new()),
            ])[..],
            1,
        )
        .unwrap(),
    ];
    registry.push("demo:1", &layers);
    registry.push("demo:2", &layers[..3]);
    registry.push("demo:3", &[tar(&[("bin/manager", "")])]);
    assert_eq!(
        pull(&sandbox, &registry.host, "demo:1").rules(),
        ["stale-image"]
    );
    assert!(
        pull(&sandbox, &registry.host, "demo:2").each("message")[0].contains("whited-out.yaml")
    );
    pull(&sandbox, &registry.host, "demo:3").assert_failed_with("not an operator bundle");
}

#[test]
fn the_predecessor_may_be_an_image() {
    let (registry, sandbox) = (Registry::start(), Sandbox::new());
    registry.push("demo:old", &[bundle_layer(&base(CSV, "1.0.0"))]);
    registry.push(
        "demo:new",
        &[bundle_layer(&base(CSV, "1.1.0").replace(WATCH_ENV, ""))],
    );
    assert_eq!(pull(&sandbox, &registry.host, "demo:new").code, 0);
    let output = pull(
        &sandbox,
        &registry.host,
        &format!("demo:new --previous {}/demo:old", registry.host),
    );
    assert_eq!(output.rules()[0], "watch-exceeds-rbac");
}

#[test]
fn logs_in_from_docker_and_podman_files() {
    let registry = Registry::with_password();
    registry.push("team/demo:1", &[stale()]);
    let host = &registry.host;
    pull(&Sandbox::new(), host, "team/demo:1").assert_failed_with("unauthorized");
    for (file, auths, code) in [
        (
            ".docker/config.json",
            json!({host: {"auth": login(PASSWORD)}}),
            1,
        ),
        (
            ".config/containers/auth.json",
            json!({host: {"auth": login("wrong")}, format!("{host}/team"): {"auth": login(PASSWORD)}}),
            1,
        ),
        (
            ".docker/config.json",
            json!({host: {"auth": login("hunter2")}}),
            2,
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(
            &format!(".home/{file}"),
            json!({"auths": auths}).to_string(),
        );
        let output = pull(&sandbox, host, "team/demo:1");
        assert_eq!(output.code, code, "{output:?}");
        assert!(
            [PASSWORD, "hunter2", &login("hunter2")]
                .iter()
                .all(|secret| !format!("{output:?}").contains(secret))
        );
    }
    assert!(
        !format!(
            "{:?}",
            Sandbox::new().check(&format!("docker://me:hunter2@{host}/demo"))
        )
        .contains("hunter2")
    );
}

#[test]
fn trades_a_password_for_a_token() {
    let (registry, sandbox) = (Registry::start(), Sandbox::new());
    registry.push("demo:1", &[stale()]);
    let proxy = Proxy::start(&registry.host, |request| {
        match (
            request.path.starts_with("/token"),
            request.header("authorization"),
        ) {
            (true, Some(basic)) if basic.ends_with(&login(PASSWORD)) => {
                answer(200, "", r#"{"token": "pass"}"#)
            }
            (true, sent) => answer(401, "", &format!("refused {sent:?}")),
            (false, Some("Bearer pass")) => request.forward(),
            (false, _) => answer(
                401,
                &format!(
                    "WWW-Authenticate: Bearer realm=\"http://{}/token\",service=\"test\"\r\n",
                    request.host
                ),
                "",
            ),
        }
    });
    for (password, code) in [(PASSWORD, 1), ("hunter2", 2)] {
        sandbox.write(
            ".home/.docker/config.json",
            json!({"auths": {&proxy.host: {"auth": login(password)}}}).to_string(),
        );
        let output = pull(&sandbox, &proxy.host, "demo:1");
        assert_eq!(output.code, code, "{output:?}");
        assert!(!format!("{output:?}").contains(&login(password)));
    }
    assert_eq!(
        proxy.count("/token"),
        4,
        "one for the right password, and three tries of the wrong one"
    );
}

#[test]
fn altered_bytes_are_refused() {
    let registry = Registry::start();
    let image = registry.push("demo:1", &[tar(&[(CSV, stale_csv("1.1.0"))])]);
    for (from, to) in [("Basic Install", "Basic INSTALL"), ("tar+gzip", "tar+zstd")] {
        let proxy = Proxy::start(&registry.host, move |request| {
            String::from_utf8(request.forward())
                .unwrap()
                .replace(from, to)
                .into()
        });
        pull(
            &Sandbox::new(),
            &proxy.host,
            &format!("demo@{}", image["digest"].as_str().unwrap()),
        )
        .assert_failed_with("igest");
    }
}

#[test]
fn a_silent_registry_times_out() {
    let proxy = Proxy::start("", |_| {
        std::thread::sleep(std::time::Duration::from_secs(60));
        Vec::new()
    });
    pull(
        &Sandbox::new(),
        &proxy.host,
        "demo:1 --timeout 1 --retries 0",
    )
    .assert_failed_with("timed out");
}
