//! `--since`

use crate::support::catalog::{objects, stream};
use crate::support::{CSV, Sandbox};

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
