//! `olmscan diff`

use crate::support::{CSV, Sandbox, WATCH_ENV};

const CONFIG_MAPS: &str = "resources: [configmaps], verbs: [get, list, watch, update]}";

fn releases(edits: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bundle("old", "1.0.0");
    sandbox.bundle("new", "1.0.0");
    edits
        .iter()
        .for_each(|(from, to)| sandbox.edit(&format!("new/{CSV}"), from, to));
    sandbox
}

#[test]
fn every_kind_of_change_is_shown_with_the_sensitive_ones_first() {
    let sandbox = releases(&[
        (
            " image: registry.example/demo/operator:v1.0.0",
            " image: registry.example/demo/operator:v1.1.0",
        ),
        (WATCH_ENV, ""),
        (
            "SingleNamespace, supported: true",
            "SingleNamespace, supported: false",
        ),
        (
            CONFIG_MAPS,
            "resources: [configmaps, secrets, \"a|<b>`\"], verbs: [get, list, watch]}",
        ),
    ]);
    sandbox.edit("new/manifests/widgets.yaml", "[red, green]", "[red]");
    sandbox.edit(
        "new/manifests/widgets.yaml",
        "  versions:\n",
        "  versions:\n  - {name: v2, served: true}\n",
    );
    insta::assert_snapshot!("text", sandbox.run("diff old new").stdout);
    insta::assert_snapshot!(
        "markdown",
        sandbox.run("diff old new --format markdown").stdout
    );
    let first = &sandbox.run("diff old new --format json").json()["permissions_gained"][0];
    assert_eq!(
        (first["resource"].as_str(), first["sensitive"].as_bool()),
        (Some("secrets"), Some(true))
    );
}

#[test]
fn rules_that_are_only_written_differently_are_no_change() {
    let split = "resources: [configmaps], verbs: [update, get]}
        - {apiGroups: [\"\"], resources: [configmaps], verbs: [watch, list]}";
    let output = releases(&[(CONFIG_MAPS, split)]).run("diff old new");
    assert!(
        output.code == 0 && output.stdout.contains("Nothing changed"),
        "{output:?}"
    );
    let widened = releases(&[(CONFIG_MAPS, "resources: [configmaps], verbs: [\"*\"]}")])
        .run("diff old new --format json")
        .json();
    assert_eq!(widened["permissions_lost"], serde_json::json!([]));
    assert_eq!(widened["permissions_gained"][0]["verbs"][0], "*");
}

/// A binding to one of OpenShift's roles, whose rules olmscan does not know.
const UNKNOWN_BINDING: &str = "\
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {kind: ClusterRole, name: cluster-reader}
subjects: [{kind: ServiceAccount, name: demo, namespace: demo-system}]
";

#[test]
fn a_change_that_an_unknown_role_may_make_up_for_is_marked_uncertain() {
    let sandbox = releases(&[("[poddisruptionbudgets]", "[evictions]")]);
    assert!(!sandbox.run("diff old new").stdout.contains("uncertain"));
    sandbox.write("new/manifests/binding.yaml", UNKNOWN_BINDING);

    let json = sandbox.run("diff old new --format json").json();
    assert_eq!(json["permissions_lost"][0]["uncertain"], true);
    for format in ["text", "markdown"] {
        let forwards = sandbox.run(&format!("diff old new --format {format}"));
        let (gained, lost) = forwards.stdout.split_once("Permissions lost").unwrap();
        assert!(gained.contains("evictions.policy"), "{forwards:?}");
        assert!(!gained.contains("uncertain"), "{forwards:?}");
        assert!(lost.contains("create (uncertain)"), "{forwards:?}");
        assert!(lost.contains("the new release binds"), "{forwards:?}");
        assert!(!lost.contains("the old release binds"), "{forwards:?}");

        let backwards = sandbox.run(&format!("diff new old --format {format}"));
        let (gained, rest) = backwards.stdout.split_once("Permissions lost").unwrap();
        assert!(gained.contains("create (uncertain)"), "{backwards:?}");
        assert!(rest.contains("the old release binds"), "{backwards:?}");
    }
}

#[test]
fn a_field_of_the_wrong_type_comes_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.bundle("old", "1.0.0");
    sandbox.bundle("new", "1.1.0");
    sandbox.edit(&format!("new/{CSV}"), "verbs: [create]", "verbs: create");
    assert!(
        sandbox
            .run("diff old new")
            .stderr
            .contains("new: `verbs` has the wrong type")
    );
}
