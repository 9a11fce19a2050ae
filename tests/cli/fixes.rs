//! `--fix`

use std::os::unix::fs::PermissionsExt;

use crate::support::{CSV, Output, Sandbox, WATCH_ENV, base, stale_csv};

/// The text of a file of 1.1.0 after `--fix`, which must leave nothing for a second run.
fn fixed(file: &str, text: &str, flags: &str) -> String {
    let sandbox = Sandbox::new();
    let path = format!("demo/1.1.0/{file}");
    for version in ["1.0.0", "1.1.0"] {
        sandbox.bundle(&format!("demo/{version}"), version);
    }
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
    let legacy = "\
apiVersion: authorization.openshift.io/v1 # old
kind: RoleBinding
metadata:
  name: view # kept
roleRef:
  name: view
# Who gets it
subjects:
- kind: User
  name: decoy
userNames:
- system:serviceaccount:ops:demo
groupNames: null\n";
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

/// A Template with one legacy object, after `--fix`.
fn fixed_template(object: &str) -> String {
    let sandbox = Sandbox::new();
    let head =
        "kind: Template\nparameters:\n- {name: NAMESPACE, value: dev}\n- {name: NAMES}\nobjects:\n";
    sandbox.write(
        "template.yaml",
        format!("{head}- apiVersion: authorization.openshift.io/v1\n{object}"),
    );
    assert_eq!(sandbox.check("template.yaml --fix").code, 0);
    sandbox
        .read("template.yaml")
        .strip_prefix(head)
        .unwrap()
        .to_owned()
}

#[test]
fn a_legacy_role_keeps_its_parameters_its_comments_and_what_olmscan_cannot_read() {
    let role = "  kind: Role
  metadata: {name: a, namespace: '${NAMESPACE}'}
  extra: kept
  rules:
  # why
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: ${{NAMES}}
    verbs: [get]
  - {apiGroups: [''], resources: [pods], resourceName: [a], verbs: [get]}
";
    assert_eq!(
        fixed_template(role),
        format!("- apiVersion: rbac.authorization.k8s.io/v1\n{role}")
    );
}

#[test]
fn a_wildcard_that_a_parameter_limits_is_not_given_every_group() {
    let role = "  kind: Role\n  metadata: {name: a}\n  rules:\n  \
                - resources: ['*']\n    resourceNames: ${{NAMES}}\n    verbs: ['*']\n";
    assert!(fixed_template(role).contains("apiGroups: [\"\"]"));
}

#[test]
fn a_legacy_binding_keeps_its_parameters_or_is_left_alone() {
    let binding = "  kind: RoleBinding\n  metadata: {name: a}\n  roleRef:\n    name: view\n";
    let subjects =
        "  subjects:\n  - kind: ServiceAccount\n    name: a\n    namespace: ${NAMESPACE}\n";
    let converted = fixed_template(&format!("{binding}{subjects}"));
    assert!(
        converted.starts_with("- apiVersion: rbac.") && converted.ends_with(subjects),
        "{converted}"
    );
    let hidden = format!("{binding}  groupNames: ${{{{NAMES}}}}\n");
    assert_eq!(
        fixed_template(&hidden),
        format!("- apiVersion: authorization.openshift.io/v1\n{hidden}")
    );
}

#[test]
fn a_fix_does_not_walk_on_through_later_versions() {
    let sandbox = Sandbox::new();
    for version in ["1.0.0", "1.1.0", "1.2.0", "1.3.0"] {
        sandbox.bundle(&format!("demo/{version}"), version);
    }
    for version in ["1.1.0", "1.2.0", "1.3.0"] {
        sandbox.edit(&format!("demo/{version}/{CSV}"), WATCH_ENV, "");
    }
    let output = sandbox.check("demo --fix --select watch-exceeds-rbac");
    assert_eq!(
        output.stderr,
        format!("Fixed 1 finding in demo/1.1.0/{CSV}.\n")
    );
    assert_eq!(output.each("bundle"), ["demo.v1.2.0"]);
}

#[test]
fn an_image_fix_that_drops_a_digest_or_changes_the_registry_is_unsafe() {
    let stale = " image: registry.example/demo/operator:v1.0.0";
    for running in [
        format!("{stale}@sha256:{}", "a".repeat(64)),
        stale.replace("registry.", "mirror."),
    ] {
        let csv = stale_csv("1.1.0").replace(stale, &running);
        assert_eq!(fixed(CSV, &csv, ""), csv);
        assert_eq!(fixed(CSV, &csv, "--unsafe-fixes"), base(CSV, "1.1.0"));
    }
}

#[test]
fn an_image_that_is_old_on_purpose_or_that_an_anchor_shares_is_left_alone() {
    let with_variable = |name: &str, value: &str| {
        base(CSV, "1.1.0")
            .replace("LOG_LEVEL", name)
            .replace("value: info", &format!("value: {value}"))
    };
    let old = "registry.example/demo/operator:v1.0.0";
    let forgotten = with_variable("RELATED_IMAGE_AGENT", old);
    assert!(!fixed(CSV, &forgotten, "").contains(old));
    let meant = with_variable("RELATED_IMAGE_AGENT_V1_0", old);
    assert_eq!(fixed(CSV, &meant, "--unsafe-fixes"), meant);
    let shared = with_variable("OTHER", "*shared").replace(
        " image: registry.example/demo/operator:v1.1.0",
        &format!(" image: &shared {old}"),
    );
    assert_eq!(fixed(CSV, &shared, "--unsafe-fixes"), shared);
}

#[test]
fn a_dry_run_shows_every_edit_however_the_target_is_spelt() {
    let sandbox = Sandbox::new();
    let rules = (0..30)
        .map(|at| format!("- {{apiGroups: [example.com], resources: [r{at}], verbs: [get]}}\n"));
    sandbox.write(
        "role.yaml",
        format!("kind: Role\nrules:\n{}", rules.collect::<String>()),
    );
    let csv = format!("my demo/1.1.0/{CSV}");
    let run = |target: &std::path::Path, flags: &str| {
        sandbox.stale_bundle("my demo", "1.1.0");
        let mut command = sandbox.command(&format!(
            "check --needs role.yaml --fix --unsafe-fixes {flags}"
        ));
        Output::of(command.arg(target), "")
    };
    assert_eq!(run("my demo".as_ref(), "").code, 0);
    let wanted = sandbox.read(&csv);
    assert_eq!(wanted.matches("example.com]").count(), 31);
    for target in [
        "my demo".into(),
        sandbox.path("my demo"),
        "my demo/../my demo".into(),
    ] {
        sandbox.write("fix.patch", run(&target, "--dry-run").stdout);
        sandbox.git("apply fix.patch");
        assert_eq!(sandbox.read(&csv), wanted, "{target:?}");
    }
}

#[test]
fn a_patch_for_files_outside_the_working_folder_applies_in_their_work_tree() {
    let sandbox = crate::support::stale_package();
    sandbox.commit();
    sandbox.write("docs/empty", "");
    let output = Output::of(
        sandbox
            .command("check ../demo --fix --dry-run")
            .current_dir(sandbox.path("docs")),
        "",
    );
    assert!(output.stderr.contains("apply this patch in"));
    sandbox.write("fix.patch", output.stdout);
    sandbox.git("apply fix.patch");
    assert_eq!(sandbox.check("demo").code, 0);
}
