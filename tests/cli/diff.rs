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
    let split = "resources: [configmaps], verbs: [update, get]}\n        - {apiGroups: [\"\"], resources: [configmaps], verbs: [watch, list]}";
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
