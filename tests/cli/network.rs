//! A registry's bad night, the ways to reach one, and the cache.

use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use base64::prelude::*;
use serde_json::json;

use crate::support::catalog::{CATALOG, publish};
use crate::support::proxy::{Proxy, Request, answer};
use crate::support::registry::{PASSWORD, Registry, USER, bundle_layer};
use crate::support::{Output, Sandbox, stale_csv};

const BUNDLES: usize = 12;

fn through(
    registry: &Registry,
    handle: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static,
) -> (Proxy, Sandbox) {
    let (proxy, sandbox) = (Proxy::start(&registry.host, handle), Sandbox::new());
    sandbox.mirror_to(&proxy.host);
    (proxy, sandbox)
}

fn assert_whole(output: &Output) {
    assert_eq!(
        (output.code, output.rules()),
        (1, vec!["stale-image".to_owned(); BUNDLES - 1]),
        "{}",
        output.stderr
    );
}

fn with_token(request: &Request, token: &str) -> Vec<u8> {
    match request.header("authorization") {
        _ if request.path.starts_with("/token") => {
            answer(200, "", &json!({"token": token}).to_string())
        }
        Some(sent) if sent == format!("Bearer {token}") => request.forward(),
        _ => answer(
            401,
            &format!(
                "WWW-Authenticate: Bearer realm=\"http://{}/token\"\r\n",
                request.host
            ),
            "",
        ),
    }
}

#[test]
fn every_kind_of_fault_is_outlasted() {
    let (registry, count) = (publish(BUNDLES), AtomicUsize::new(0));
    let (_proxy, sandbox) = through(&registry, move |request| {
        match count.fetch_add(1, SeqCst) % 24 {
            2 => answer(429, "", ""),
            8 => answer(503, "", "busy"),
            14 => Vec::new(),
            20 => with_token(request, "pass").split_last().unwrap().1.to_vec(),
            _ => with_token(request, "pass"),
        }
    });
    assert_whole(&sandbox.check(CATALOG));
}

#[test]
fn retry_after_is_waited_out() {
    let (registry, opens) = (publish(BUNDLES), Mutex::new(None));
    let (_proxy, sandbox) = through(&registry, move |request| {
        match *opens
            .lock()
            .unwrap()
            .get_or_insert(Instant::now() + Duration::from_secs(1))
        {
            opens if Instant::now() < opens => answer(429, "Retry-After: 1\r\n", ""),
            _ => request.forward(),
        }
    });
    assert_whole(&sandbox.check(&format!("{CATALOG} --retries 1")));
    let (_proxy, sandbox) = through(&registry, |_| {
        answer(429, "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\n", "")
    });
    sandbox.check(CATALOG).assert_failed_with("over the limit");
}

#[test]
fn one_lost_image_is_a_failure_and_the_rest_are_checked() {
    let registry = publish(BUNDLES);
    let (_proxy, sandbox) = through(&registry, |request| {
        if request.path.ends_with("1.5.0") {
            answer(500, "", "")
        } else {
            request.forward()
        }
    });
    let output = sandbox.check(&format!("{CATALOG} --retries 1"));
    output.assert_failed_with("bundle:1.5.0: the registry answered HTTP 500");
    assert_eq!(output.rules().len(), BUNDLES - 2);
}

#[test]
fn requests_are_bounded_and_a_token_serves_a_repository_until_it_expires() {
    let (registry, active, most, served) = (
        publish(BUNDLES),
        AtomicUsize::new(0),
        Arc::new(AtomicUsize::new(0)),
        AtomicUsize::new(0),
    );
    let seen = most.clone();
    let (proxy, sandbox) = through(&registry, move |request| {
        seen.fetch_max(active.fetch_add(1, SeqCst) + 1, SeqCst);
        let reply = with_token(
            request,
            if served.fetch_add(1, SeqCst) < 20 {
                "first"
            } else {
                "second"
            },
        );
        active.fetch_sub(1, SeqCst);
        reply
    });
    sandbox.edit("olmscan.toml", "allow", "concurrency = 3\nallow");
    assert_whole(&sandbox.check(CATALOG));
    assert!(most.load(SeqCst) <= 3);
    assert_eq!(
        proxy.count("/token"),
        3,
        "one for each of two repositories, and one renewal"
    );
}

#[test]
fn storage_behind_a_redirect_gets_no_credentials() {
    let registry = publish(BUNDLES);
    let storage = Proxy::start(&registry.host, |request| {
        match request.header("authorization") {
            Some(_) => answer(400, "", ""),
            None if request.path.contains('?') => request.forward(),
            None => answer(302, &format!("Location: {}?signed\r\n", request.path), ""),
        }
    });
    let host = storage.host.clone();
    let (_proxy, sandbox) = through(&registry, move |request| {
        match request.path.contains("/blobs/") && request.header("authorization").is_some() {
            true => answer(
                307,
                &format!("Location: http://{host}{}\r\n", request.path),
                "",
            ),
            false => with_token(request, "pass"),
        }
    });
    assert_whole(&sandbox.check(CATALOG));
    assert!(storage.count("?signed") > BUNDLES);
}

#[test]
fn a_second_scan_fetches_no_blob_and_offline_asks_nothing() {
    let registry = publish(BUNDLES);
    let (proxy, sandbox) = through(&registry, Request::forward);
    sandbox
        .check(&format!("{CATALOG} --offline"))
        .assert_failed_with("not in the cache");
    assert_whole(&sandbox.check(CATALOG));
    let blobs = proxy.count("/blobs/");
    assert_whole(&sandbox.check(CATALOG));
    let requests = proxy.count("/");
    assert_whole(&sandbox.check(&format!("{CATALOG} --offline")));
    assert_eq!(
        (proxy.count("/blobs/"), proxy.count("/")),
        (blobs, requests)
    );

    registry.push(
        "demo/bundle:1.1.0",
        &[bundle_layer(
            &stale_csv("1.1.0").replace("operator:v1.0.0", "operator:v1.1.0"),
        )],
    );
    assert_eq!(
        sandbox.check(CATALOG).rules().len(),
        BUNDLES - 2,
        "a tag that has moved is noticed"
    );
}

#[test]
fn a_damaged_cache_is_mended_and_pruning_spares_other_files() {
    let (registry, sandbox) = (publish(BUNDLES), Sandbox::new());
    sandbox.mirror_to(&registry.host);
    let scan = |more: &str| sandbox.check(&format!("{CATALOG} --cache-dir kept {more}"));
    std::thread::scope(|scope| (0..2).for_each(|_| drop(scope.spawn(|| assert_whole(&scan(""))))));
    for entry in ["sha256", "notes"]
        .iter()
        .flat_map(|kind| sandbox.path("kept/v1").join(kind).read_dir().unwrap())
    {
        std::fs::write(entry.unwrap().path(), "damaged").unwrap();
    }
    scan("--offline").assert_failed_with("not in the cache");
    assert_whole(&scan(""));
    assert_whole(&scan("--offline"));
    sandbox.write("kept/v1/notes/mine.txt", "");
    assert!(
        sandbox
            .run("cache prune --cache-dir kept")
            .stdout
            .starts_with("Removed 0 files")
    );
    assert!(
        sandbox
            .run("cache prune --max-size 0 --cache-dir kept")
            .stdout
            .ends_with("kept: 0 files, 0 B\n")
    );
    assert!(sandbox.path("kept/v1/notes/mine.txt").exists());
    let unwritable = sandbox.check(&format!("{CATALOG} --cache-dir olmscan.toml"));
    assert_whole(&unwritable);
    assert!(unwritable.stderr.contains("cannot write to the cache"));
}

#[test]
fn a_scan_that_is_killed_half_way_is_taken_up_again() {
    let (registry, count, (half_way, reached)) =
        (publish(BUNDLES), AtomicUsize::new(0), mpsc::channel());
    let (_proxy, sandbox) = through(&registry, move |request| {
        if count.fetch_add(1, SeqCst) == BUNDLES {
            half_way.send(()).unwrap();
        }
        request.forward()
    });
    let mut scan = sandbox
        .command(&format!("check {CATALOG}"))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    reached.recv().unwrap();
    scan.kill().and_then(|()| scan.wait()).unwrap();
    assert_whole(&sandbox.check(CATALOG));
}

#[test]
fn a_private_authority_and_a_proxy_are_honoured() {
    let (registry, sandbox) = (publish(2), Sandbox::new());
    let (secure, certificate) = registry.behind_tls();
    sandbox.write("ca.pem", certificate);
    let image = format!("{}/demo/bundle:1.1.0", secure.host);
    sandbox
        .check(&image)
        .assert_failed_with("cannot reach the registry");
    assert_eq!(sandbox.check(&format!("{image} --ca-file ca.pem")).code, 1);

    let proxy = Proxy::start(&registry.host, Request::forward);
    let mut command = sandbox.command(&format!(
        "check {}/demo/bundle:1.1.0 --plain-http --no-cache",
        registry.host
    ));
    assert_eq!(
        (
            Output::of(
                command.env("HTTP_PROXY", format!("http://{}", proxy.host)),
                ""
            )
            .code,
            proxy.count("http://")
        ),
        (1, 3)
    );
}

#[test]
fn a_credential_helper_is_asked() {
    use std::os::unix::fs::PermissionsExt;
    let (registry, sandbox) = (Registry::with_password(), Sandbox::new());
    registry.push("demo:1", &[bundle_layer(&stale_csv("1.1.0"))]);
    sandbox.write(
        "bin/docker-credential-test",
        format!(
            "#!/bin/sh\nread -r server\necho '{}'\n",
            json!({"Username": USER, "Secret": PASSWORD})
        ),
    );
    std::fs::set_permissions(
        sandbox.path("bin/docker-credential-test"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let config = json!({"credHelpers": {&registry.host: "test"}, "auths": {&registry.host: {"auth": BASE64_STANDARD.encode("old:login")}}});
    sandbox.write(".home/.docker/config.json", config.to_string());
    let output = Output::of(
        sandbox
            .command(&format!("check {}/demo:1 --plain-http", registry.host))
            .env("PATH", sandbox.path("bin")),
        "",
    );
    assert_eq!(output.code, 1, "{output:?}");
}
