//! Input that is hostile or too large, and output that has nowhere to go.

use std::fs::File;
use std::process::{Command, Stdio};

use tar::EntryType;

use crate::support::registry::{Registry, bundle_layer, tar, zstd};
use crate::support::{CSV, Output, Sandbox, stale_csv, stale_package};

const MIB: usize = 1 << 20;
const GIB: u64 = 1 << 30;
const TAR_BLOCK_BYTES: usize = 512;

/// A name that is within the limit on a header. Forty are over that on all names, 32 MiB.
const LONG_NAME_BYTES: usize = 900_000;
const LONG_NAMES: usize = 40;
const NAMES_REFUSED: &str = "total length of entry names is over the limit of 32 MiB";

/// One tar header. It is made by hand, since the `tar` crate refuses to write most of these paths.
fn header(kind: EntryType, path: &str, target: &str, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

/// GNU's record that gives the entry after it a long name, or a long target.
fn long_record(kind: EntryType, name: &str) -> Vec<u8> {
    let mut record = header(kind, "././@LongLink", "", name.len() as u64);
    record.extend_from_slice(name.as_bytes());
    record.resize(record.len().next_multiple_of(TAR_BLOCK_BYTES), 0);
    record
}

/// Empty files with different long names, each starting with `prefix`.
fn files_with_long_names(prefix: &str, count: usize) -> Vec<u8> {
    let padding = "a".repeat(LONG_NAME_BYTES);
    let mut entries = Vec::new();
    for number in 0..count {
        let name = format!("{prefix}{number}{padding}");
        entries.extend(long_record(EntryType::GNULongName, &name));
        entries.extend(header(EntryType::Regular, "cut-short", "", 0));
    }
    entries
}

/// The start of an entry whose name claims to be gigabytes long.
fn endless_name() -> Vec<u8> {
    let mut entry = header(EntryType::GNULongName, "././@LongLink", "", 3 * GIB);
    entry.resize(8 * MIB, b'a');
    entry
}

fn check_image(sandbox: &Sandbox, layers: &[Vec<u8>]) -> Output {
    let registry = Registry::start();
    registry.push("demo:1", layers);
    sandbox.check(&format!("{}/demo:1 --plain-http", registry.host))
}

fn check_layer(layer: &[u8]) -> Output {
    check_image(&Sandbox::new(), &[zstd(layer)])
}

fn check_archive(archive: &[u8]) -> Output {
    let sandbox = Sandbox::new();
    sandbox.write("saved.tar", archive);
    sandbox.check("saved.tar")
}

#[test]
fn a_layer_reaches_nothing_outside_itself() {
    let sandbox = Sandbox::new();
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
    let layers = [bundle_layer(&stale_csv("1.1.0")), hostile.concat()];

    let output = check_image(&sandbox, &layers);

    // Each of the three links is reported as unreadable.
    assert_eq!(
        output.rules(),
        [
            "stale-image",
            "manifest-invalid",
            "manifest-invalid",
            "manifest-invalid"
        ]
    );
    assert!(!output.stdout.contains("hunter2"));
    assert_eq!(sandbox.read("private.yaml"), "hunter2: [");
}

#[test]
fn a_layer_past_a_limit_is_refused_by_name() {
    let too_many = header(EntryType::Directory, "a/", "", 0).repeat(200_001);
    check_layer(&too_many).assert_failed_with("200000 entries");
    let too_large = header(EntryType::Regular, "big", "", 5 * GIB);
    check_layer(&too_large).assert_failed_with("4096 MiB");
    check_layer(&endless_name()).assert_failed_with("entry's header is over");
}

#[test]
fn long_names_are_refused_whatever_they_name() {
    for prefix in ["manifests/", "manifests/.wh.", "elsewhere/"] {
        let layer = files_with_long_names(prefix, LONG_NAMES);
        check_layer(&layer).assert_failed_with(NAMES_REFUSED);
    }
}

#[test]
fn long_names_add_up_across_layers() {
    let bundle = bundle_layer(&stale_csv("1.1.0"));
    let half = zstd(&files_with_long_names("elsewhere/", LONG_NAMES / 2));

    let within = check_image(&Sandbox::new(), &[bundle.clone(), half.clone()]);
    assert_eq!(within.rules(), ["stale-image"]);
    let past = check_image(&Sandbox::new(), &[bundle, half.clone(), half]);
    past.assert_failed_with(NAMES_REFUSED);
}

#[test]
fn a_long_link_target_counts_for_each_hard_link_that_copies_it() {
    let mut layer = long_record(EntryType::GNULongLink, &"a".repeat(LONG_NAME_BYTES));
    layer.extend(header(EntryType::Symlink, "manifests/link", "cut-short", 0));
    for number in 0..LONG_NAMES {
        let path = format!("manifests/{number}");
        layer.extend(header(EntryType::Link, &path, "manifests/link", 0));
    }
    check_layer(&layer).assert_failed_with(NAMES_REFUSED);
}

#[test]
fn an_archive_has_the_same_limits_on_names_as_a_layer() {
    check_archive(&files_with_long_names("", LONG_NAMES)).assert_failed_with(NAMES_REFUSED);
    check_archive(&endless_name()).assert_failed_with("entry's header is over");
}

#[test]
fn a_large_file_in_an_archive_is_not_taken_for_a_long_header() {
    let list = r#"[{"Config": "config.json", "Layers": ["id/layer.tar"]}]"#;
    let archive = tar(&[
        ("large", vec![0; 2 * MIB]),
        ("id/layer.tar", bundle_layer(&stale_csv("1.1.0"))),
        ("config.json", "{}".into()),
        ("manifest.json", list.into()),
    ]);
    assert_eq!(check_archive(&archive).rules(), ["stale-image"]);
}

#[test]
fn a_full_disk_is_an_error() {
    let sandbox = stale_package();
    let output = sandbox
        .command("check demo")
        .stdout(File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"));
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let sandbox = stale_package();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox
        .command("check demo")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}

#[test]
fn a_write_that_fails_half_way_leaves_the_old_file_and_no_other() {
    let sandbox = stale_package();
    // With the signal ignored, a write past the limit on a file's size returns an error.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" check demo/1.1.0 --fix";
    let mut shell = Command::new("sh");
    shell
        .args(["-c", script, env!("CARGO_BIN_EXE_olmscan")])
        .current_dir(sandbox.path(""));

    Output::of(&mut shell, "").assert_failed_with("cannot write");

    let csv = sandbox.read(&format!("demo/1.1.0/{CSV}"));
    assert_eq!(csv, stale_csv("1.1.0"));
    let manifests = sandbox.path("demo/1.1.0/manifests").read_dir().unwrap();
    assert_eq!(manifests.count(), 2, "the CSV and the CRD");
}
