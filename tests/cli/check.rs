//! The command's contract: flags, exit codes and reports.

use crate::support::{CSV, Output, Sandbox, project, stale_package};

#[test]
fn the_demo_shows_both_incidents() {
    let run = |arguments| {
        Output::of(
            Sandbox::new().command(arguments).current_dir(project("")),
            "",
        )
    };
    let text = run("check catalogs/demo");
    assert_eq!(text.code, 1);
    insta::assert_snapshot!("demo_text", text.stdout);
    insta::assert_snapshot!("demo_json", run("check catalogs/demo --format json").stdout);
}

#[test]
fn exit_codes_follow_the_threshold() {
    let sandbox = stale_package();
    sandbox.bundle("floating/1.0.0", "1.0.0");
    sandbox.edit(
        &format!("floating/1.0.0/{CSV}"),
        " image: registry.example/demo/operator:v1.0.0",
        " image: demo/operator",
    );
    for (arguments, code) in [
        ("demo/1.0.0 --fail-on note", 0),
        ("demo", 1),
        ("demo --fail-on never", 0),
        ("demo --select floating-tag,no-deployment", 0),
        ("demo --ignore stale-image", 0),
        ("floating", 0),
        ("floating --fail-on warning", 1),
        ("demo --select no-such-rule", 2),
        ("demo missing --fail-on never", 2),
    ] {
        assert_eq!(
            sandbox.run(&format!("check {arguments}")).code,
            code,
            "{arguments}"
        );
    }
}

#[test]
fn a_bad_target_does_not_stop_the_others() {
    let output = stale_package().check("operators/typo/1.0.0 demo");
    output.assert_failed_with("no such path");
    assert_eq!(
        output.json()["failures"][0]["source"],
        "operators/typo/1.0.0"
    );
    assert_eq!(output.rules(), ["stale-image", "stale-image"]);
}

#[test]
fn one_fault_is_shown_once_across_versions() {
    let text = stale_package().run("check demo").stdout;
    assert_eq!(text.matches("error[stale-image]").count(), 1);
    assert!(text.contains("also in: 1.1.0"), "{text}");
}

#[test]
fn a_skip_range_gives_the_findings_of_naming_each_version_in_it() {
    let findings = |edge: fn(usize) -> (&'static str, String)| {
        let sandbox = Sandbox::new();
        for (minor, app) in ["a", "a", "b", "b", "b", "a", "c", "c"].iter().enumerate() {
            let (path, (before, added)) = (format!("demo/1.{minor}.0/{CSV}"), edge(minor));
            sandbox.bundle(&format!("demo/1.{minor}.0"), &format!("1.{minor}.0"));
            sandbox.edit(&path, "{app: demo}", &format!("{{app: {app}}}"));
            sandbox.edit(
                &path,
                "OwnNamespace, supported: true",
                &format!("OwnNamespace, supported: {}", minor == 3),
            );
            sandbox.edit(&path, before, &format!("{added}\n{before}"));
        }
        sandbox
            .check("demo --select selector-changed,install-mode-dropped")
            .each("message")
    };
    let named = findings(|minor| {
        (
            "  displayName",
            format!(
                "  skips: {:?}",
                (0..minor)
                    .map(|at| format!("demo.v1.{at}.0"))
                    .collect::<Vec<_>>()
            ),
        )
    });
    assert_eq!(
        (named.len(), &named),
        (
            10,
            &findings(|minor| ("    support", format!("    olm.skipRange: <1.{minor}.0")))
        )
    );
}

#[test]
fn fingerprints_survive_moved_lines_and_folders() {
    let sandbox = stale_package();
    let before = sandbox.check("demo").each("fingerprint");
    sandbox.edit(&format!("demo/1.1.0/{CSV}"), "spec:\n", "\n\nspec:\n");
    std::fs::rename(sandbox.path("demo"), sandbox.path("moved")).unwrap();
    assert_eq!(sandbox.check("moved").each("fingerprint"), before);
    assert_ne!(before[0], before[1]);
}

#[test]
fn bundle_text_cannot_drive_the_terminal() {
    let sandbox = stale_package();
    sandbox.edit(
        &format!("demo/1.0.0/{CSV}"),
        "              serviceAccountName: demo",
        "              serviceAccountName: \"\\e[2J\\n::error::x\"",
    );
    let text = Output::of(sandbox.command("check demo").env("CLICOLOR_FORCE", "1"), "").stdout;
    assert!(
        text.contains("\\u{1b}[2J\\n::error::x") && !text.contains("\x1b[2J"),
        "{text}"
    );
    assert!(
        !text
            .lines()
            .any(|line| line.trim_start().starts_with("::e"))
    );
}

#[test]
fn what_was_asked_for_and_could_not_be_done_is_said() {
    let sandbox = Sandbox::new();
    sandbox.bundle("new/1.1.0", "1.1.0");
    sandbox.write(
        "old/1.0.0/manifests/demo.clusterserviceversion.yaml",
        "kind: [",
    );
    sandbox
        .check("new --previous old")
        .assert_failed_with("demo.clusterserviceversion.yaml");
    let skipped = &sandbox.check("new --select image-missing").json()["skipped"];
    assert_eq!(skipped[0]["reason"], "it needs --inspect-images");
    sandbox.write("index/notes.yaml", "schema: olm.notes");
    sandbox
        .check("index")
        .assert_failed_with("found nothing to check");
}

#[test]
fn a_need_granted_in_one_namespace_is_not_passed_while_the_watch_scope_is_hidden() {
    let sandbox = Sandbox::new();
    sandbox.bundle("demo/1.0.0", "1.0.0");
    sandbox.write(
        "role.yaml",
        "kind: ClusterRole\nrules: [{apiGroups: [''], resources: [configmaps], verbs: [get]}]",
    );
    let check = || {
        sandbox
            .check("demo --needs role.yaml --select permission-missing")
            .json()
    };
    assert_eq!(check()["skipped"], serde_json::json!([]));
    sandbox.edit(
        &format!("demo/1.0.0/{CSV}"),
        "metadata.annotations['olm.targetNamespaces']",
        "metadata.labels['scope']",
    );
    let report = check();
    assert_eq!(report["findings"], serde_json::json!([]));
    assert!(
        report["skipped"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("do not show the watch scope")
    );
}

#[test]
fn the_report_is_the_same_at_any_thread_count_and_in_a_file() {
    let sandbox = Sandbox::new();
    // The first packages are the largest, so that later ones finish before them.
    for package in 0..8 {
        for minor in 0..(16 - 2 * package) {
            sandbox.stale_bundle(&format!("operators/p{package}"), &format!("1.{minor}.0"));
        }
    }
    assert_eq!(
        sandbox
            .check("operators --jobs 5000 --output report.json")
            .stdout,
        ""
    );
    assert_eq!(
        sandbox.check("operators --jobs 1").stdout,
        sandbox.read("report.json")
    );
}
