//! Passwords and tokens: where they come from, and where they may go.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use base64::prelude::*;
use serde_json::{Value, json};

use super::{pull, stale_layer};
use crate::support::proxy::{Proxy, TOKEN_PATH, answer, redirect};
use crate::support::registry::{PASSWORD, Registry, USER};
use crate::support::{Output, Sandbox};

const DOCKER_FILE: &str = ".home/.docker/config.json";
const PODMAN_FILE: &str = ".home/.config/containers/auth.json";
const WRONG_PASSWORD: &str = "hunter2";

/// The user and a password, as both the login files and HTTP spell them.
fn encoded(password: &str) -> String {
    BASE64_STANDARD.encode(format!("{USER}:{password}"))
}

fn sandbox_with_logins(file: &str, auths: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(file, json!({"auths": auths}).to_string());
    sandbox
}

fn logged_in(host: &str, password: &str) -> Sandbox {
    sandbox_with_logins(DOCKER_FILE, json!({host: {"auth": encoded(password)}}))
}

#[track_caller]
fn assert_no_password_shown(output: &Output) {
    let shown = format!("{output:?}");
    for password in [PASSWORD, WRONG_PASSWORD] {
        assert!(!shown.contains(password), "{shown}");
        assert!(!shown.contains(&encoded(password)), "{shown}");
    }
}

#[test]
fn logs_in_from_docker_and_podman_files() {
    let registry = Registry::with_password();
    registry.push("team/demo:1", &[stale_layer()]);
    let host = &registry.host;
    let docker = logged_in(host, PASSWORD);
    let podman = sandbox_with_logins(
        PODMAN_FILE,
        json!({
            host: {"auth": encoded(WRONG_PASSWORD)},
            format!("{host}/team"): {"auth": encoded(PASSWORD)},
        }),
    );

    for sandbox in [docker, podman] {
        let output = pull(&sandbox, host, "team/demo:1");
        assert_eq!(output.code, 1, "{output:?}");
        assert_no_password_shown(&output);
    }
    for sandbox in [Sandbox::new(), logged_in(host, WRONG_PASSWORD)] {
        let output = pull(&sandbox, host, "team/demo:1");
        output.assert_failed_with("unauthorized");
        assert_no_password_shown(&output);
    }
}

#[test]
fn a_password_in_a_reference_is_not_shown() {
    let registry = Registry::with_password();
    let target = format!("docker://me:{WRONG_PASSWORD}@{}/demo", registry.host);
    let output = Sandbox::new().check(&target);
    assert_eq!(output.code, 2);
    assert_no_password_shown(&output);
}

#[test]
fn a_credential_helper_is_asked() {
    const HELPER: &str = "bin/docker-credential-test";
    let registry = Registry::with_password();
    registry.push("demo:1", &[stale_layer()]);
    let host = &registry.host;
    let sandbox = Sandbox::new();
    let login = json!({"Username": USER, "Secret": PASSWORD});
    let script = format!("#!/bin/sh\nread -r server\necho '{login}'\n");
    sandbox.write(HELPER, script);
    fs::set_permissions(sandbox.path(HELPER), Permissions::from_mode(0o755)).unwrap();
    let config = json!({
        "credHelpers": {host: "test"},
        "auths": {host: {"auth": encoded(WRONG_PASSWORD)}},
    });
    sandbox.write(DOCKER_FILE, config.to_string());

    let mut command = sandbox.command(&format!("check {host}/demo:1 --plain-http"));
    let output = Output::of(command.env("PATH", sandbox.path("bin")), "");
    assert_eq!(output.code, 1, "{output:?}");
}

#[test]
fn trades_a_password_for_a_token_and_tries_a_wrong_one_once() {
    let registry = Registry::start();
    registry.push("demo:1", &[stale_layer()]);
    let proxy = Proxy::start(&registry.host, |request| {
        if !request.is_for_token() {
            return request.forward_with_token("pass");
        }
        let sent = request.header("authorization").unwrap_or_default();
        if sent == format!("Basic {}", encoded(PASSWORD)) {
            answer(200, "", r#"{"access_token": "pass"}"#)
        } else {
            answer(401, "", &format!("refused {sent}"))
        }
    });
    let host = &proxy.host;

    let right = pull(&logged_in(host, PASSWORD), host, "demo:1");
    assert_eq!(right.code, 1, "{right:?}");
    assert_no_password_shown(&right);
    let query = "?service=test&scope=repository%3Ademo%3Apull";
    assert_eq!(proxy.count(query), 1);

    let wrong = pull(&logged_in(host, WRONG_PASSWORD), host, "demo:1");
    wrong.assert_failed_with("unauthorized");
    assert_no_password_shown(&wrong);
    assert_eq!(proxy.count(query), 2);
}

#[test]
fn no_error_quotes_the_token_service() {
    for status in [200, 400, 503] {
        let proxy = Proxy::start("", move |request| {
            if request.is_for_token() {
                let echo = json!(request.header("authorization"));
                answer(status, "", &echo.to_string())
            } else {
                request.demand_token()
            }
        });
        let sandbox = logged_in(&proxy.host, PASSWORD);
        let output = pull(&sandbox, &proxy.host, "demo:1 --retries 0");
        output.assert_failed_with("token service");
        assert_no_password_shown(&output);
    }
}

#[test]
fn a_password_does_not_follow_the_token_service_to_another_host() {
    let registry = Registry::start();
    registry.push("demo:1", &[stale_layer()]);
    let other = Proxy::start("", |request| match request.header("authorization") {
        Some(_) => answer(400, "", ""),
        None => answer(200, "", r#"{"token": "pass"}"#),
    });
    let proxy = Proxy::start(&registry.host, move |request| {
        if request.is_for_token() {
            redirect(&format!("http://{}{}", other.host, request.path))
        } else {
            request.forward_with_token("pass")
        }
    });

    let output = pull(&logged_in(&proxy.host, PASSWORD), &proxy.host, "demo:1");
    assert_eq!(output.code, 1, "{output:?}");
}

#[test]
fn the_password_for_an_https_registry_is_not_sent_over_http() {
    let registry = Registry::start();
    registry.push("demo:1", &[stale_layer()]);
    let token_service = Proxy::start("", |_| answer(200, "", r#"{"token": "pass"}"#));
    // The registry's `silly` scheme sends a Bearer challenge, and then accepts any token.
    let realm = format!("http://{}{TOKEN_PATH}", token_service.host);
    let auth = format!("auth: {{silly: {{realm: '{realm}', service: test}}}}");
    let secure = registry.behind_tls(&auth);
    let host = &secure.registry.host;
    let arguments = format!("{host}/demo:1 --ca-file ca.pem");

    let with_password = logged_in(host, PASSWORD);
    with_password.write("ca.pem", &secure.certificate);
    let refused = with_password.check(&arguments);
    refused.assert_failed_with("the password was not sent");
    assert_eq!(token_service.count(TOKEN_PATH), 0);

    let anonymous = Sandbox::new();
    anonymous.write("ca.pem", &secure.certificate);
    assert_eq!(anonymous.check(&arguments).rules(), ["stale-image"]);
}
