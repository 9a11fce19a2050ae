//! Layouts, and the ways that people save files.

use crate::support::{BUNDLE_FILES, CSV, Output, Sandbox, WATCH_ENV, base, stale_csv};

/// A package whose 1.1.0 is faulty only in the light of 1.0.0.
fn dropped_watch(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for version in ["1.0.0", "1.1.0"] {
        sandbox.bundle(&folder.replace("VERSION", version), version);
    }
    sandbox.edit(
        &format!("{}/{CSV}", folder.replace("VERSION", "1.1.0")),
        WATCH_ENV,
        "",
    );
    sandbox
}

const ONLY: &str = "--select watch-exceeds-rbac";

#[test]
fn the_predecessor_is_found_from_any_target() {
    let sandbox = dropped_watch("repo/operators/demo/VERSION");
    sandbox.write("repo/operators/demo/notes.txt", "stray");
    let bundle = "repo/operators/demo/1.1.0";
    for (target, bundles) in [
        ("repo", 2),
        ("repo/operators/demo/", 2),
        (bundle, 1),
        (&format!("{bundle}/manifests"), 1),
        (&format!("repo {bundle}"), 2),
    ] {
        let output = sandbox.check(&format!("{target} {ONLY}"));
        assert_eq!(output.each("source"), [bundle], "{target}");
        assert_eq!(output.json()["summary"]["bundles"], bundles, "{target}");
    }
    let inside = Output::of(
        sandbox
            .command(&format!("check . --format json {ONLY}"))
            .current_dir(sandbox.path(bundle)),
        "",
    );
    assert_eq!(inside.each("source"), ["."]);
}

#[test]
fn a_bundle_may_lie_one_level_down() {
    let sandbox = dropped_watch("demo/VERSION/bundle");
    assert_eq!(
        sandbox.check(&format!("demo/1.1.0 {ONLY}")).each("source"),
        ["demo/1.1.0/bundle"]
    );
}

#[test]
fn flat_layouts_and_lone_files_are_read_by_content() {
    let sandbox = Sandbox::new();
    for (old, new) in [
        ("flat/1.0.0/a.yml", "flat/1.1.0/b.yml"),
        ("shared/a.yaml", "shared/b.yaml"),
    ] {
        sandbox.write(old, base(CSV, "1.0.0"));
        sandbox.write(new, base(CSV, "1.1.0").replace(WATCH_ENV, ""));
    }
    assert_eq!(
        sandbox.check(&format!("flat {ONLY}")).each("source"),
        ["flat/1.1.0"]
    );
    assert_eq!(
        sandbox.check(&format!("shared {ONLY}")).each("source"),
        ["shared/b.yaml"]
    );
    assert_eq!(sandbox.check(&format!("shared/b.yaml {ONLY}")).code, 0);
    assert_eq!(
        sandbox
            .check(&format!("shared/b.yaml --previous flat/1.0.0 {ONLY}"))
            .code,
        1
    );
    sandbox
        .check("shared/b.yaml --previous gone")
        .assert_failed_with("gone: no such path");
}

#[test]
fn another_package_beside_a_bundle_is_not_its_predecessor() {
    let sandbox = dropped_watch("work/VERSION");
    sandbox.edit(
        "work/1.0.0/metadata/annotations.yaml",
        "package.v1: demo",
        "package.v1: other",
    );
    assert_eq!(sandbox.check(&format!("work/1.1.0 {ONLY}")).code, 0);
}

#[test]
fn finding_nothing_is_not_a_pass() {
    let sandbox = Sandbox::new();
    sandbox.write("empty/readme.md", "nothing");
    sandbox.check("empty").assert_failed_with("found no");
}

#[test]
fn ordinary_ways_of_saving_give_the_same_finding() {
    let csv = stale_csv("1.1.0");
    let utf16: Vec<u8> = format!("\u{feff}{csv}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let sandbox = Sandbox::new();
    sandbox.bundle("demo/1.1.0", "1.1.0");
    for bytes in [
        csv.replace('\n', "\r\n").into(),
        format!("\u{feff}{csv}").into(),
        format!("{}\n# end\n---\n", csv.trim_end()).into(),
        utf16,
    ] {
        sandbox.write(&format!("demo/1.1.0/{CSV}"), bytes);
        let findings = sandbox.check("demo").findings();
        assert_eq!(findings.len(), 1);
        assert_eq!(
            (
                &findings[0]["location"]["line"],
                &findings[0]["location"]["column"]
            ),
            (&57.into(), &24.into())
        );
    }
}

#[test]
fn a_broken_bundle_is_a_finding_and_its_rules_are_skipped() {
    let sandbox = dropped_watch("demo/VERSION");
    sandbox.bundle("demo/0.9.0", "0.9.0");
    sandbox.write(
        &format!("demo/0.9.0/{CSV}"),
        b"kind: ClusterServiceVersion\nname: \xff\n",
    );
    let output = sandbox.check("demo --ignore install-mode-ignored");
    assert_eq!(
        (output.code, output.rules()),
        (
            1,
            vec![
                "manifest-invalid".to_owned(),
                "watch-exceeds-rbac".to_owned()
            ]
        )
    );
    assert_eq!(output.findings()[0]["location"]["line"], 2);
    assert!(output.stdout.contains("no CSV could be read"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_within_the_target() {
    use std::os::unix::fs::symlink;
    let sandbox = dropped_watch("demo/VERSION");
    sandbox.write("secret.yaml", "hunter2: [");
    let crd = sandbox.path(&format!("demo/1.0.0/{}", BUNDLE_FILES[1]));
    std::fs::remove_file(&crd).unwrap();
    symlink("../../1.1.0/manifests/widgets.yaml", crd).unwrap();
    symlink(
        sandbox.path("secret.yaml"),
        sandbox.path("demo/1.1.0/manifests/out.yaml"),
    )
    .unwrap();
    symlink("loop.yaml", sandbox.path("demo/1.1.0/manifests/loop.yaml")).unwrap();
    symlink(".", sandbox.path("demo/again")).unwrap();
    let output = sandbox.check("demo --select manifest-invalid");
    assert_eq!(output.each("source"), ["demo/1.1.0", "demo/1.1.0"]);
    assert!(output.stdout.contains("leads out of the target"));
    assert!(!sandbox.run("check demo").stdout.contains("hunter2"));
}

#[test]
fn a_link_that_hides_a_bundle_or_a_catalog_s_file_is_not_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.bundle("demo/1.0.0", "1.0.0");
    sandbox.stale_bundle("elsewhere", "1.1.0");
    std::os::unix::fs::symlink("1.0.0", sandbox.path("demo/latest")).unwrap();
    assert_eq!(sandbox.check("demo").code, 0);
    std::os::unix::fs::symlink("../elsewhere/1.1.0", sandbox.path("demo/1.1.0")).unwrap();
    sandbox
        .check("demo")
        .assert_failed_with("demo/1.1.0: it is a link that leads out");
    sandbox.write(
        "index/catalog.json",
        crate::support::catalog::stream(&crate::support::catalog::objects(1)),
    );
    std::os::unix::fs::symlink("gone.json", sandbox.path("index/other.json")).unwrap();
    assert_eq!(sandbox.check("index").rules(), ["catalog-invalid"]);
}
