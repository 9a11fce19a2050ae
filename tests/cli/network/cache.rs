//! The cache of what registries have sent.

use std::process::Stdio;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;
use std::{fs, thread};

use super::{BUNDLES, FINDINGS, Proxied, assert_all_checked};
use crate::support::catalog::{CATALOG, publish};
use crate::support::proxy::Request;
use crate::support::registry::bundle_layer;
use crate::support::{CSV, base};

#[test]
fn a_second_scan_fetches_no_blob_and_offline_asks_nothing() {
    let registry = publish(BUNDLES);
    let proxied = Proxied::new(&registry, Request::forward);
    let too_early = proxied.check_catalog("--offline");
    too_early.assert_failed_with("not in the cache");

    assert_all_checked(&proxied.check_catalog(""));
    let blobs = proxied.proxy.count("/blobs/");
    assert_all_checked(&proxied.check_catalog(""));
    assert_eq!(proxied.proxy.count("/blobs/"), blobs);

    let requests = proxied.proxy.count("/");
    assert_all_checked(&proxied.check_catalog("--offline"));
    assert_eq!(proxied.proxy.count("/"), requests);
}

#[test]
fn a_tag_that_has_moved_is_noticed() {
    let registry = publish(BUNDLES);
    let proxied = Proxied::new(&registry, Request::forward);
    assert_all_checked(&proxied.check_catalog(""));

    registry.push("demo/bundle:1.1.0", &[bundle_layer(&base(CSV, "1.1.0"))]);
    assert_eq!(proxied.check_catalog("").rules().len(), FINDINGS - 1);
}

#[test]
fn two_scans_share_a_cache_and_a_damaged_one_is_mended() {
    let registry = publish(BUNDLES);
    let proxied = Proxied::new(&registry, Request::forward);
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_all_checked(&proxied.check_catalog("--cache-dir kept")));
        }
    });
    for folder in ["kept/v1/sha256", "kept/v1/notes"] {
        for entry in proxied.sandbox.path(folder).read_dir().unwrap() {
            fs::write(entry.unwrap().path(), "damaged").unwrap();
        }
    }

    let damaged = proxied.check_catalog("--cache-dir kept --offline");
    damaged.assert_failed_with("not in the cache");
    assert_all_checked(&proxied.check_catalog("--cache-dir kept"));
    assert_all_checked(&proxied.check_catalog("--cache-dir kept --offline"));
}

#[test]
fn pruning_spares_recent_files_and_those_of_others() {
    let registry = publish(BUNDLES);
    let proxied = Proxied::new(&registry, Request::forward);
    assert_all_checked(&proxied.check_catalog("--cache-dir kept"));
    let sandbox = &proxied.sandbox;
    sandbox.write("kept/v1/notes/mine.txt", "");

    let by_age = sandbox.run("cache prune --cache-dir kept");
    assert!(by_age.stdout.starts_with("Removed 0 files"), "{by_age:?}");
    let by_size = sandbox.run("cache prune --max-size 0 --cache-dir kept");
    assert!(
        by_size.stdout.ends_with("kept: 0 files, 0 B\n"),
        "{by_size:?}"
    );
    assert!(sandbox.path("kept/v1/notes/mine.txt").exists());
}

#[test]
fn a_cache_that_cannot_be_written_does_not_stop_a_scan() {
    let registry = publish(BUNDLES);
    let proxied = Proxied::new(&registry, Request::forward);
    // No folder can be made below a file.
    let output = proxied.check_catalog("--cache-dir olmscan.toml");
    assert_all_checked(&output);
    assert!(output.stderr.contains("cannot write to the cache"));
}

#[test]
fn a_scan_that_is_killed_half_way_is_taken_up_again() {
    let registry = publish(BUNDLES);
    let requests = AtomicUsize::new(0);
    let (signal_half_way, half_way) = mpsc::channel();
    let proxied = Proxied::new(&registry, move |request| {
        if requests.fetch_add(1, SeqCst) == BUNDLES {
            signal_half_way.send(()).unwrap();
        }
        request.forward()
    });
    let mut command = proxied.sandbox.command(&format!("check {CATALOG}"));
    let mut scan = command.stdout(Stdio::null()).spawn().unwrap();
    half_way.recv().unwrap();
    scan.kill().unwrap();
    scan.wait().unwrap();

    assert_all_checked(&proxied.check_catalog(""));
}
