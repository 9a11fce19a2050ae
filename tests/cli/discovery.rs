//! No unit hides another, and none is left without a word.

use crate::support::catalog::{objects, stream};
use crate::support::{CSV, Sandbox, base};

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bundle("operators/demo/1.0.0", "1.0.0");
    sandbox.commit();
    sandbox
}

#[track_caller]
fn assert_found_with_and_without_since(sandbox: &Sandbox, rule: &str) {
    sandbox.check(".").assert_found(rule);
    sandbox.check("--since main").assert_found(rule);
}

#[test]
fn nothing_in_a_package_s_folder_hides_its_versions() {
    for stray in ["kustomization.yaml", "Chart.yaml"] {
        let sandbox = repository();
        sandbox.stale_bundle("operators/demo", "1.1.0");
        sandbox.write(&format!("operators/demo/{stray}"), "");
        assert_found_with_and_without_since(&sandbox, "stale-image");
        assert_eq!(
            sandbox.check(".").column("passed_over", "source"),
            ["./operators/demo"]
        );
    }
    let sandbox = repository();
    sandbox.stale_bundle("operators/demo", "1.1.0");
    sandbox.bundle("operators/demo", "2.0.0");
    assert_found_with_and_without_since(&sandbox, "stale-image");
}

#[test]
fn a_chart_is_checked_beside_a_bundle_or_a_stray_csv() {
    let sandbox = Sandbox::new();
    sandbox.chart("helm/charted");
    sandbox.write(
        "tools/template.clusterserviceversion.yaml",
        base(CSV, "1.0.0"),
    );
    assert_eq!(
        sandbox.check(".").column("checked", "kind"),
        ["bundle", "chart"]
    );
    sandbox.remove("tools");
    sandbox.bundle("bundle", "1.0.0");
    assert_eq!(sandbox.check(".").rules(), ["floating-tag"]);
    assert_eq!(
        sandbox.run("can-i list configmaps --in .").code,
        0,
        "the bundle answers"
    );
}

#[test]
fn what_olmscan_does_not_check_is_listed() {
    let sandbox = Sandbox::new();
    sandbox.bundle("bundle", "1.0.0");
    sandbox.write("config/kustomization.yaml", "");
    sandbox.write(
        "config/bases/demo.clusterserviceversion.yaml",
        base(CSV, "0.0.0"),
    );
    sandbox.write("deploy/crd.yaml", base("manifests/widgets.yaml", ""));
    sandbox.write("library/Chart.yaml", "type: library");
    let output = sandbox.check(".");
    assert_eq!(
        (output.code, output.column("checked", "source")),
        (0, vec!["./bundle".to_owned()])
    );
    assert_eq!(
        output.column("passed_over", "source"),
        [
            "./config",
            "./config/bases/demo.clusterserviceversion.yaml",
            "./deploy",
            "./library"
        ]
    );
    sandbox
        .check("library")
        .assert_failed_with("a library chart installs nothing");
}

#[test]
fn a_new_version_without_a_csv_is_an_error() {
    let crd = base("manifests/widgets.yaml", "");
    for (file, content) in [
        ("widgets.yaml", &*crd),
        ("manifests/widgets.yaml", &crd),
        (
            "demo.clusterserviceversion.yaml",
            "version https://git-lfs.github.com/spec/v1\n",
        ),
        ("bundle.tar.gz", "\u{1f}"),
    ] {
        let sandbox = repository();
        sandbox.write(&format!("operators/demo/1.1.0/{file}"), content);
        assert_found_with_and_without_since(&sandbox, "manifest-invalid");
        sandbox
            .check("operators/demo/1.1.0")
            .assert_found("manifest-invalid");
    }
    let sandbox = repository();
    sandbox.link("operators/demo/1.1.0", "gone");
    sandbox
        .check("--since main")
        .assert_failed_with("leads to no folder");
    sandbox.remove("operators/demo/1.1.0");
    sandbox.link("operators/demo/1.1.0/manifests", "gone");
    assert_found_with_and_without_since(&sandbox, "manifest-invalid");
}

#[test]
fn releases_of_plain_manifests_may_lie_in_version_folders() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "operators/demo/1.0.0/crd.yaml",
        base("manifests/widgets.yaml", ""),
    );
    assert_eq!(sandbox.check(".").column("checked", "kind"), ["manifests"]);
}

#[test]
fn a_catalog_file_is_found_beside_bundles_however_it_is_written() {
    let padding = format!("description: {}\n", "x".repeat(17 << 20));
    for text in [
        "apiVersion: example/v1\nschema: olm.package\nname: other\n".to_owned(),
        "  schema: olm.package\n  name: other\n".to_owned(),
        "'schema': 'olm.package'\n'name': other\n".to_owned(),
        "name: other\rschema: olm.package\r".to_owned(),
        format!("{padding}name: other\nschema: olm.package\n"),
    ] {
        let sandbox = repository();
        sandbox.write("index/other.yaml", text);
        sandbox.check(".").assert_found("catalog-package-invalid");
    }
}

#[test]
fn a_config_map_that_holds_a_catalog_is_no_catalog() {
    let sandbox = repository();
    let objects = stream(&objects(1)).replace('\n', " ");
    sandbox.write(
        "deploy/map.yaml",
        format!("apiVersion: v1\nkind: ConfigMap\ndata:\n  index: |\n    {objects}\n"),
    );
    assert_eq!(sandbox.check(".").column("checked", "kind"), ["bundle"]);
}

#[test]
fn a_file_that_cannot_be_opened_or_a_broken_repository_config_is_a_failure() {
    let sandbox = repository();
    sandbox.link("index/other.yaml", "gone.yaml");
    sandbox.check(".").assert_failed_with("index/other.yaml");
    sandbox.remove("index");
    sandbox.write("config.yaml", "organization: [");
    for arguments in [".", "operators/demo/1.0.0", "--since main"] {
        sandbox.check(arguments).assert_failed_with("config.yaml");
    }
}
