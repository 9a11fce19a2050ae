//! `--since`

use crate::support::catalog::{objects, stream};
use crate::support::{CSV, Output, Sandbox, base};

fn commit(sandbox: &Sandbox) {
    sandbox.git("add .");
    sandbox.git("commit -qm change");
}

/// Published on main, with a fault in 1.1.0. The work tree is on a branch.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    ["1.0.0", "1.1.0"]
        .iter()
        .for_each(|version| sandbox.stale_bundle("operators/demo", version));
    sandbox.write("operators/demo/ci.yaml", "updateGraph: semver-mode\n");
    sandbox.write("catalogs/v4.20/demo/catalog.json", stream(&objects(2)));
    sandbox.git("init -qb main");
    commit(&sandbox);
    sandbox.git("switch -qc work");
    sandbox
}

#[test]
fn only_the_branch_s_own_bundles_are_judged_whether_committed_or_not() {
    let sandbox = repository();
    sandbox.write("notes.yaml", "about: nothing");
    let idle = sandbox.check("--since main");
    assert_eq!((idle.code, idle.rules()), (0, vec![]));
    sandbox.stale_bundle("operators/demo", "1.2.0");
    commit(&sandbox);
    sandbox.git("switch -q main");
    sandbox.edit(
        &format!("operators/demo/1.1.0/{CSV}"),
        "LOG_LEVEL",
        "VERBOSITY",
    );
    commit(&sandbox);
    sandbox.git("switch -q work");
    sandbox.stale_bundle("operators/demo", "1.3.0");
    for target in ["", "operators", "./operators/demo/"] {
        assert_eq!(
            sandbox
                .check(&format!("{target} --since main"))
                .each("bundle"),
            ["demo.v1.2.0", "demo.v1.3.0"],
            "{target}"
        );
    }
    sandbox
        .check("--since no-such-branch")
        .assert_failed_with("no-such-branch");
}

#[test]
fn a_chosen_package_may_be_unchanged_but_must_exist() {
    let sandbox = repository();
    sandbox.stale_bundle("elsewhere", "1.0.0");
    commit(&sandbox);
    for target in ["operators", "catalogs", "elsewhere"] {
        let unchanged = sandbox.check(&format!("{target} --since HEAD --package demo"));
        assert_eq!((unchanged.code, unchanged.rules()), (0, vec![]), "{target}");
        sandbox
            .check(&format!("{target} --since HEAD --package dmeo"))
            .assert_failed_with("no such package");
    }
}

#[test]
fn a_version_that_loses_its_manifests_is_removed_and_not_also_edited() {
    let sandbox = repository();
    sandbox.git("rm -rq operators/demo/1.0.0/manifests");
    let output = sandbox.check("--since main --select published-bundle-edited");
    assert_eq!(
        output.each("message"),
        ["the published version 1.0.0 is removed"]
    );
}

#[test]
fn a_removed_version_and_a_changed_graph_are_noticed() {
    let sandbox = repository();
    sandbox.git("rm -rq operators/demo/1.0.0");
    assert_eq!(
        sandbox.check("--since main").each("message"),
        ["the published version 1.0.0 is removed"]
    );
    sandbox.git("reset -q --hard");
    sandbox.write("operators/demo/ci.yaml", "updateGraph: replaces-mode\n");
    assert_eq!(
        sandbox.check("--since main").rules(),
        ["channel-heads-multiple"]
    );
}

#[test]
fn a_changed_catalog_is_validated_and_only_its_new_bundles_are_judged() {
    let sandbox = repository();
    sandbox.stale_bundle("operators/demo", "1.2.0");
    commit(&sandbox);
    sandbox.write(
        "catalogs/v4.20/demo/catalog.json",
        stream(&objects(3)).replacen("stable", "fast", 1),
    );
    let output = sandbox.check("--since HEAD");
    assert_eq!(output.rules(), ["stale-image", "catalog-package-invalid"]);
    assert_eq!(output.each("bundle")[0], "demo.v1.2.0");
}

#[test]
fn any_change_that_breaks_a_catalog_is_judged() {
    let sandbox = repository();
    for path in [
        "catalogs/v4.20/demo/catalog.json",
        "catalogs/v4.20/demo/README.md",
        "catalogs/v4.20/stray.yaml",
    ] {
        sandbox.write(path, "junk");
        assert_eq!(
            sandbox.check("--since main").rules(),
            ["catalog-invalid"],
            "{path}"
        );
        sandbox.git("reset -q --hard");
        sandbox.git("clean -qfd");
    }
    let objects = objects(2);
    sandbox.write("index/demo/package.json", stream(&objects[..1]));
    sandbox.write("index/demo/rest.json", stream(&objects[1..]));
    commit(&sandbox);
    sandbox.git("rm -q index/demo/package.json");
    assert_eq!(
        sandbox.check("--since HEAD").rules(),
        ["catalog-package-invalid"]
    );
}

#[test]
fn a_change_that_empties_a_catalog_fails_unless_another_package_is_left() {
    let other = r#"{"schema": "olm.package", "name": "other"}"#;
    for (beside, expected_code) in [(None, 2), (Some(""), 2), (Some(other), 0)] {
        for is_deleted in [true, false] {
            let sandbox = repository();
            if let Some(content) = beside {
                sandbox.write("catalogs/v4.20/other/catalog.json", content);
                commit(&sandbox);
            }
            let path = "catalogs/v4.20/demo/catalog.json";
            if is_deleted {
                sandbox.remove(path);
            } else {
                sandbox.write(path, "");
            }
            let code = sandbox.check("--since HEAD").code;
            assert_eq!(code, expected_code, "{beside:?}, deleted: {is_deleted}");
        }
    }
}

#[test]
fn what_cannot_be_read_fails_only_the_change_that_brings_it() {
    let outside = Sandbox::new();
    outside.stale_bundle("demo", "1.2.0");
    let sandbox = repository();
    sandbox.link("operators/demo/1.2.0", outside.path("demo/1.2.0"));
    sandbox.write(&format!("{}file", "deep/".repeat(40)), "");
    let output = sandbox.check("--since main");
    output.assert_failed_with("leads out of the target");
    output.assert_failed_with("nested past the limit");
    commit(&sandbox);
    assert_eq!(sandbox.check("--since HEAD").code, 0);
}

#[test]
fn a_package_that_is_copied_within_a_catalog_is_declared_twice() {
    let sandbox = repository();
    sandbox.write("catalogs/v4.20/copy/catalog.json", stream(&objects(2)));
    sandbox
        .check("--since main")
        .assert_found("catalog-package-invalid");
}

#[test]
fn an_edit_to_what_an_entry_embeds_is_a_change_to_its_bundle() {
    let catalog = |modes| {
        let mut objects = objects(1);
        let property =
            serde_json::json!({"type": "olm.csv.metadata", "value": {"installModes": modes}});
        objects[2]["properties"]
            .as_array_mut()
            .unwrap()
            .push(property);
        stream(&objects)
    };
    let sandbox = Sandbox::new();
    sandbox.write(
        "index/catalog.json",
        catalog(serde_json::json!([{"type": "AllNamespaces", "supported": true}])),
    );
    sandbox.commit();
    sandbox.write("index/catalog.json", catalog(serde_json::json!([])));
    sandbox
        .check("--since main")
        .assert_found("install-modes-invalid");
}

#[test]
fn a_submodule_that_is_added_or_moved_has_changed() {
    let sandbox = repository();
    sandbox.bundle("operators/other/1.0.0", "1.0.0");
    let commit_submodule = || {
        for step in ["init -q", "add .", "commit -qm change"] {
            sandbox.git(&format!("-C operators/other {step}"));
        }
        commit(&sandbox);
    };
    commit_submodule();
    assert_eq!(
        sandbox.check("--since main").column("checked", "source"),
        ["./operators/other/1.0.0"]
    );
    sandbox.stale_bundle("operators/other", "1.1.0");
    commit_submodule();
    sandbox.check("--since HEAD~1").assert_found("stale-image");
    assert_eq!(sandbox.check("--since HEAD").code, 0);
    sandbox.remove("operators/other");
    std::fs::create_dir(sandbox.path("operators/other")).unwrap();
    sandbox
        .check("--since HEAD~1")
        .assert_failed_with("is not checked out");
}

#[test]
fn a_sparse_checkout_that_lacks_the_change_is_a_failure() {
    let sandbox = repository();
    sandbox.stale_bundle("operators/other", "1.1.0");
    commit(&sandbox);
    sandbox.git("sparse-checkout set operators/demo");
    sandbox
        .check("--since main")
        .assert_failed_with("is not checked out");
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_s_name_need_not_be_text() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = repository();
    sandbox.stale_bundle("operators/other", "1.1.0");
    let odd = sandbox
        .path("operators")
        .join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    std::fs::rename(sandbox.path("operators/other"), odd).unwrap();
    commit(&sandbox);
    sandbox.check("--since main").assert_found("stale-image");
}

#[test]
fn a_run_from_inside_a_bundle_sees_all_of_its_changes() {
    let sandbox = repository();
    sandbox.append("operators/demo/1.0.0/metadata/annotations.yaml", "a: [");
    let mut command = sandbox.command("check --since main --format json");
    command.current_dir(sandbox.path("operators/demo/1.0.0/manifests"));
    Output::of(&mut command, "").assert_found("manifest-invalid");
}

#[test]
fn a_unit_changes_with_what_it_links_to_and_with_its_needs() {
    let sandbox = repository();
    sandbox.remove("operators/demo/1.0.0/manifests/widgets.yaml");
    sandbox.write("shared/widgets.yaml", base("manifests/widgets.yaml", ""));
    sandbox.link(
        "operators/demo/1.0.0/manifests/widgets.yaml",
        "../../../../shared/widgets.yaml",
    );
    sandbox.write(
        "role.yaml",
        "kind: Role\nrules: [{apiGroups: [''], resources: [configmaps], verbs: [get]}]",
    );
    commit(&sandbox);
    let with_needs = "operators/demo/1.1.0 --since HEAD --needs role.yaml";
    assert_eq!(sandbox.check(with_needs).code, 0);
    sandbox.edit("role.yaml", "configmaps", "secrets");
    sandbox.check(with_needs).assert_found("permission-missing");
    sandbox.append("shared/widgets.yaml", "a: [");
    sandbox
        .check("--since HEAD")
        .assert_found("manifest-invalid");
}

#[test]
fn a_bundle_that_git_ignores_is_not_taken_for_unchanged() {
    let sandbox = repository();
    sandbox.write(".gitignore", "/built\n");
    sandbox.stale_bundle("built", "1.1.0");
    sandbox
        .check("built --since main")
        .assert_found("stale-image");
}

#[test]
fn a_catalog_file_may_be_larger_than_a_bundle_s() {
    let sandbox = repository();
    sandbox.write(
        "catalogs/v4.20/demo/padding.yaml",
        format!("#{}\n", " ".repeat(65 << 20)),
    );
    commit(&sandbox);
    sandbox.append("catalogs/v4.20/demo/catalog.json", "\n");
    assert_eq!(
        sandbox.check("--since HEAD").column("checked", "kind"),
        ["catalog"]
    );
}

#[test]
fn only_a_shallow_clone_is_told_to_fetch_more() {
    let sandbox = repository();
    assert!(
        !sandbox
            .check("--since no-such-branch")
            .stderr
            .contains("shallow")
    );
    sandbox.git(&format!(
        "clone -q --depth 1 file://{} shallow",
        sandbox.path("").display()
    ));
    sandbox
        .check("shallow --since origin/main")
        .assert_failed_with("this clone is shallow");
}
