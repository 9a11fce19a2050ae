//! `--fix`

use std::os::unix::fs::PermissionsExt;

use crate::support::{CSV, Sandbox, WATCH_ENV, base, stale_csv};

/// The text of a file of 1.1.0 after `--fix`, which must leave nothing for a second run.
fn fixed(file: &str, text: &str, flags: &str) -> String {
    let (sandbox, path) = (Sandbox::new(), format!("demo/1.1.0/{file}"));
    ["1.0.0", "1.1.0"]
        .iter()
        .for_each(|version| sandbox.bundle(&format!("demo/{version}"), version));
    sandbox.write(&path, text);
    let first = sandbox.check(&format!("demo --fix {flags}"));
    assert_ne!(first.code, 2, "{first:?}");
    let text = sandbox.read(&path);
    assert_eq!(
        (
            sandbox.check(&format!("demo --fix {flags}")).stderr,
            sandbox.read(&path)
        ),
        (String::new(), text.clone())
    );
    text
}

#[test]
fn a_stale_image_and_a_stale_annotation_are_mended_and_no_other_byte_moves() {
    let clean = base(CSV, "1.1.0");
    let saved = |text: &str| {
        format!(
            "\u{feff}{}",
            text.replace("  image: registry", "  image: \"registry")
                .replace(
                    "\n                args",
                    "\" # pinned\n                args"
                )
                .replace('\n', "\r\n")
        )
    };
    assert_eq!(fixed(CSV, &saved(&stale_csv("1.1.0")), ""), saved(&clean));
    assert_eq!(
        fixed(
            CSV,
            &clean.replacen("operator:v1.1.0", "operator:v1.0.0", 1),
            ""
        ),
        clean
    );
    let unwitnessed = clean.replace("operator:v1.1.0", "operator:v1.0.0");
    assert_eq!(fixed(CSV, &unwitnessed, ""), unwitnessed);
}

#[test]
fn a_dropped_watch_setting_comes_back_in_any_style() {
    let clean = base(CSV, "1.1.0");
    let (head, _) = clean.split_once("                env:").unwrap();
    let quoted = clean.replace(
        "metadata.annotations['olm.targetNamespaces']",
        "\"metadata.annotations['olm.targetNamespaces']\"",
    );
    assert_eq!(fixed(CSV, &clean.replace(WATCH_ENV, ""), ""), quoted);
    assert_eq!(
        fixed(
            CSV,
            &clean.replace(
                WATCH_ENV,
                "                - name: WATCH_NAMESPACE\n                  value: \"\"\n"
            ),
            ""
        ),
        quoted
    );
    for rest in [
        "",
        "                env: []\n",
        "                env: [{name: A, value: b}]\n",
    ] {
        assert!(
            fixed(CSV, &format!("{head}{rest}"), "").contains("olm.targetNamespaces"),
            "{rest}"
        );
    }
}

#[test]
fn a_legacy_binding_is_converted_around_its_comments() {
    let legacy = "apiVersion: authorization.openshift.io/v1 # old\nkind: RoleBinding\nmetadata:\n  name: view # kept\nroleRef:\n  name: view\n\
                  # Who gets it\nsubjects:\n- kind: User\n  name: decoy\nuserNames:\n- system:serviceaccount:ops:demo\ngroupNames: null\n";
    insta::assert_snapshot!(fixed("manifests/legacy.yaml", legacy, ""));
}

#[test]
fn a_wider_grant_needs_unsafe_fixes() {
    let lacking = base(CSV, "1.1.0").replace(
        "[demo.example.com], resources: [widgets]",
        "[apps], resources: [deployments]",
    );
    assert_eq!(fixed(CSV, &lacking, ""), lacking);
    assert!(fixed(CSV, &lacking, "--unsafe-fixes").contains("resources: [widgets]"));
}

#[test]
fn a_dry_run_prints_a_patch_and_a_baseline_protects_published_bundles() {
    let sandbox = crate::support::stale_package();
    let path = |version| format!("demo/{version}/{CSV}");
    sandbox.run("check demo/1.1.0 --write-baseline known.json");
    sandbox.write(
        "fix.patch",
        sandbox
            .run("check demo --baseline known.json --fix --dry-run")
            .stdout,
    );
    assert_eq!(sandbox.read(&path("1.2.0")), stale_csv("1.2.0"));
    sandbox.git("apply fix.patch");
    assert_eq!(
        [sandbox.read(&path("1.1.0")), sandbox.read(&path("1.2.0"))],
        [stale_csv("1.1.0"), base(CSV, "1.2.0")]
    );

    std::fs::set_permissions(
        sandbox.path(&path("1.1.0")),
        PermissionsExt::from_mode(0o640),
    )
    .unwrap();
    assert_eq!(sandbox.run("check demo --fix").code, 0);
    assert_eq!(
        sandbox
            .path(&path("1.1.0"))
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
}
