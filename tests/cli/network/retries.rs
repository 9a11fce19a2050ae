//! A registry that fails, or that asks for patience.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::{BUNDLES, FINDINGS, Proxied, assert_all_checked, serve_with_token};
use crate::support::catalog::publish;
use crate::support::proxy::{TOKEN_PATH, answer};

#[test]
fn every_kind_of_fault_is_outlasted() {
    let registry = publish(BUNDLES);
    let requests = AtomicUsize::new(0);
    // Every sixth request meets one of four faults, in turn.
    let proxied = Proxied::new(&registry, move |request| {
        match requests.fetch_add(1, SeqCst) % 24 {
            2 => answer(429, "", ""),
            8 => answer(503, "", "busy"),
            14 => Vec::new(),
            20 => {
                let mut cut_short = serve_with_token(request, "pass");
                cut_short.pop();
                cut_short
            }
            _ => serve_with_token(request, "pass"),
        }
    });
    assert_all_checked(&proxied.check_catalog(""));
}

#[test]
fn retry_after_is_waited_out() {
    let registry = publish(BUNDLES);
    let first_request = OnceLock::new();
    let proxied = Proxied::new(&registry, move |request| {
        if first_request.get_or_init(Instant::now).elapsed() < Duration::from_secs(1) {
            answer(429, "Retry-After: 1\r\n", "")
        } else {
            request.forward()
        }
    });
    assert_all_checked(&proxied.check_catalog("--retries 1"));
}

#[test]
fn a_retry_after_past_the_limit_is_a_failure() {
    const FAR_OFF: &str = "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\n";
    let registry = publish(1);

    let from_registry = Proxied::new(&registry, |_| answer(429, FAR_OFF, ""));
    let output = from_registry.check_catalog("");
    output.assert_failed_with("over the limit of 300 s");

    let from_token_service = Proxied::new(&registry, |request| {
        if request.is_for_token() {
            answer(429, FAR_OFF, "")
        } else {
            request.demand_token()
        }
    });
    let output = from_token_service.check_catalog("");
    output.assert_failed_with("token service answered HTTP 429, and asks for a wait");
}

#[test]
fn a_short_outage_of_the_token_service_is_outlasted() {
    let registry = publish(BUNDLES);
    let token_requests = AtomicUsize::new(0);
    let proxied = Proxied::new(&registry, move |request| {
        if request.is_for_token() && token_requests.fetch_add(1, SeqCst) < 2 {
            // The status decides, whatever the body says.
            answer(503, "", r#"{"errors": [{"code": "UNAUTHORIZED"}]}"#)
        } else {
            serve_with_token(request, "pass")
        }
    });
    assert_all_checked(&proxied.check_catalog(""));
}

#[test]
fn one_lost_image_is_a_failure_and_the_rest_are_checked() {
    let registry = publish(BUNDLES);
    let proxied = Proxied::new(&registry, |request| {
        if request.path.ends_with("1.5.0") {
            answer(500, "", "")
        } else {
            request.forward()
        }
    });
    let output = proxied.check_catalog("--retries 1");
    output.assert_failed_with("bundle:1.5.0: the registry answered HTTP 500");
    assert_eq!(output.rules().len(), FINDINGS - 1);
}

/// What a proxy has seen of the requests to it.
#[derive(Default)]
struct Traffic {
    total: AtomicUsize,
    in_flight: AtomicUsize,
    most_in_flight: AtomicUsize,
}

#[test]
fn requests_are_bounded_and_a_token_serves_a_repository_until_it_expires() {
    /// Part of the way through the bundles.
    const EXPIRES_AT_REQUEST: usize = 20;

    let registry = publish(BUNDLES);
    let traffic = Arc::new(Traffic::default());
    let seen = Arc::clone(&traffic);
    let proxied = Proxied::new(&registry, move |request| {
        let in_flight = seen.in_flight.fetch_add(1, SeqCst) + 1;
        seen.most_in_flight.fetch_max(in_flight, SeqCst);
        let has_expired = seen.total.fetch_add(1, SeqCst) >= EXPIRES_AT_REQUEST;
        let token = if has_expired { "second" } else { "first" };
        let response = serve_with_token(request, token);
        seen.in_flight.fetch_sub(1, SeqCst);
        response
    });
    let sandbox = &proxied.sandbox;
    sandbox.edit("olmscan.toml", "allow", "concurrency = 3\nallow");

    assert_all_checked(&proxied.check_catalog(""));
    assert!(traffic.most_in_flight.load(SeqCst) <= 3);
    assert_eq!(
        proxied.proxy.count(TOKEN_PATH),
        3,
        "one for each of two repositories, and one renewal"
    );
}
