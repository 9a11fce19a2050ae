//! Input that is hostile or too large, and output that has nowhere to go.

use std::fs::File;
use std::process::Stdio;

use tar::EntryType;

use crate::support::registry::{Registry, bundle_layer};
use crate::support::{CSV, Output, Sandbox, stale_csv, stale_package};

/// The `tar` crate would refuse to write most of these paths.
fn header(kind: EntryType, path: &str, target: &str, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_old();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

#[test]
fn a_layer_reaches_nothing_outside_itself() {
    let (registry, sandbox) = (Registry::start(), Sandbox::new());
    sandbox.write("private.yaml", "hunter2: [");
    let outside = sandbox.path("private.yaml").display().to_string();
    let hostile = [
        header(EntryType::Regular, "../escaped.yaml", "", 0),
        header(EntryType::Regular, &outside, "", 0),
        header(EntryType::Char, "manifests/device.yaml", "", 0),
        header(EntryType::Symlink, "manifests/absolute.yaml", &outside, 0),
        header(EntryType::Link, "manifests/hard.yaml", "../private.yaml", 0),
        header(EntryType::Symlink, "manifests/loop.yaml", "loop.yaml", 0),
    ];
    registry.push(
        "demo:1",
        &[bundle_layer(&stale_csv("1.1.0")), hostile.concat()],
    );
    let output = sandbox.check(&format!("{}/demo:1 --plain-http", registry.host));
    assert_eq!(
        output.rules(),
        [
            "stale-image",
            "manifest-invalid",
            "manifest-invalid",
            "manifest-invalid"
        ]
    );
    assert!(!output.stdout.contains("hunter2") && sandbox.read("private.yaml") == "hunter2: [");
}

#[test]
fn a_layer_past_a_limit_is_refused_by_name() {
    let registry = Registry::start();
    let entries = zstd::encode_all(
        &header(EntryType::Directory, "a/", "", 0).repeat(200_001)[..],
        1,
    )
    .unwrap();
    let long_name = header(EntryType::GNULongName, "././@LongLink", "", 3 << 30);
    let mut gnu = tar::Header::new_gnu();
    gnu.as_mut_bytes()[..257].copy_from_slice(&long_name[..257]);
    gnu.set_cksum();
    let endless_name =
        zstd::encode_all(&[gnu.as_bytes(), &vec![b'a'; 8 << 20][..]].concat()[..], 1).unwrap();
    for (layer, limit) in [
        (entries, "200000 entries"),
        (header(EntryType::Regular, "big", "", 5 << 30), "4096 MiB"),
        (endless_name, "entry's header is over"),
    ] {
        registry.push("demo:1", &[layer]);
        Sandbox::new()
            .check(&format!("{}/demo:1 --plain-http", registry.host))
            .assert_failed_with(limit);
    }
}

#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    let sandbox = stale_package();
    let full = sandbox
        .command("check demo")
        .stdout(File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert!(
        full.status.code() == Some(2)
            && String::from_utf8_lossy(&full.stderr).contains("cannot write")
    );
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = sandbox
        .command("check demo")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((closed.status.code(), closed.stderr), (Some(1), vec![]));
}

#[test]
fn a_write_that_fails_half_way_leaves_the_old_file_and_no_other() {
    let sandbox = stale_package();
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 1; exec \"$0\" check demo/1.1.0 --fix",
        env!("CARGO_BIN_EXE_olmscan"),
    ]);
    Output::of(limited.current_dir(sandbox.path("")), "").assert_failed_with("cannot write");
    assert_eq!(
        sandbox.read(&format!("demo/1.1.0/{CSV}")),
        stale_csv("1.1.0")
    );
    assert_eq!(
        sandbox
            .path("demo/1.1.0/manifests")
            .read_dir()
            .unwrap()
            .count(),
        2
    );
}
