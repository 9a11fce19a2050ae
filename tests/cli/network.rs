//! The ways to reach a registry: redirects, TLS and proxies.

mod cache;
mod retries;

use crate::support::catalog::{CATALOG, publish};
use crate::support::proxy::{Proxy, Request, answer, redirect};
use crate::support::registry::Registry;
use crate::support::{Output, Sandbox};

/// The size of the catalog that these tests scan.
const BUNDLES: usize = 12;
/// Every bundle but the first runs a stale image.
const FINDINGS: usize = BUNDLES - 1;

/// A sandbox whose requests for `registry.example` go to a proxy.
struct Proxied {
    proxy: Proxy,
    sandbox: Sandbox,
}

impl Proxied {
    fn new(
        registry: &Registry,
        handle: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static,
    ) -> Self {
        let proxy = Proxy::start(&registry.host, handle);
        let sandbox = Sandbox::new();
        sandbox.mirror_to(&proxy.host);
        Self { proxy, sandbox }
    }

    fn check_catalog(&self, flags: &str) -> Output {
        self.sandbox.check(&format!("{CATALOG} {flags}"))
    }
}

#[track_caller]
fn assert_all_checked(output: &Output) {
    assert_eq!(output.code, 1, "{}", output.stderr);
    assert_eq!(output.rules(), ["stale-image"; FINDINGS]);
}

/// Answers as a registry that demands `token`, and that gives it to anyone who asks.
fn serve_with_token(request: &Request, token: &str) -> Vec<u8> {
    if request.is_for_token() {
        answer(200, "", &format!(r#"{{"token": "{token}"}}"#))
    } else {
        request.forward_with_token(token)
    }
}

#[test]
fn storage_behind_a_redirect_gets_no_credentials() {
    let registry = publish(BUNDLES);
    // It redirects once more to itself, where a client might think it safe to log in again.
    let storage = Proxy::start(&registry.host, |request| {
        if request.header("authorization").is_some() {
            answer(400, "", "")
        } else if request.path.ends_with("?signed") {
            request.forward()
        } else {
            redirect(&format!("{}?signed", request.path))
        }
    });
    let storage_host = storage.host.clone();
    let proxied = Proxied::new(&registry, move |request| {
        if request.path.contains("/blobs/") && request.header("authorization").is_some() {
            redirect(&format!("http://{storage_host}{}", request.path))
        } else {
            serve_with_token(request, "pass")
        }
    });

    assert_all_checked(&proxied.check_catalog(""));
    assert!(storage.count("?signed") > BUNDLES);
}

/// Checks a bundle whose every request is redirected `redirects` times.
fn check_through_redirects(registry: &Registry, redirects: usize) -> Output {
    let proxied = Proxied::new(registry, move |request| {
        let (path, done) = request.path.split_once('?').unwrap_or((&request.path, "0"));
        let done: usize = done.parse().unwrap();
        if done < redirects {
            redirect(&format!("{path}?{}", done + 1))
        } else {
            request.forward()
        }
    });
    proxied.sandbox.check("registry.example/demo/bundle:1.1.0")
}

#[test]
fn ten_redirects_are_followed_and_eleven_are_not() {
    let registry = publish(2);
    let at_limit = check_through_redirects(&registry, 10);
    assert_eq!(at_limit.rules(), ["stale-image"]);
    check_through_redirects(&registry, 11).assert_failed_with("over the limit of 10");
}

#[test]
fn a_private_authority_is_trusted_only_when_it_is_named() {
    let registry = publish(2);
    let secure = registry.behind_tls("");
    let sandbox = Sandbox::new();
    sandbox.write("ca.pem", &secure.certificate);
    let image = format!("{}/demo/bundle:1.1.0", secure.registry.host);

    let untrusted = sandbox.check(&image);
    untrusted.assert_failed_with("cannot reach the registry");
    let trusted = sandbox.check(&format!("{image} --ca-file ca.pem"));
    assert_eq!(trusted.code, 1);
}

#[test]
fn the_proxy_in_the_environment_is_used() {
    let registry = publish(2);
    let proxy = Proxy::start(&registry.host, Request::forward);
    let sandbox = Sandbox::new();
    let image = format!("{}/demo/bundle:1.1.0", registry.host);
    let mut command = sandbox.command(&format!("check {image} --plain-http --no-cache"));
    command.env("HTTP_PROXY", format!("http://{}", proxy.host));

    assert_eq!(Output::of(&mut command, "").code, 1);
    let requests = proxy.count("http://");
    assert_eq!(requests, 3, "the manifest, the config and the layer");
}
