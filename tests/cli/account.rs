//! What a report says of what was checked, passed over and skipped.

use serde_json::json;

use crate::support::catalog::{objects, stream};
use crate::support::{CSV, Sandbox, stale_package};

const ROLE: &str = "\
kind: Role
metadata: {name: needs}
rules:
- {apiGroups: [''], resources: [secrets], verbs: [get]}
";

#[test]
fn each_unit_is_checked_or_passed_over_and_each_skip_names_its_units() {
    let sandbox = stale_package();
    sandbox.chart("chart");
    sandbox.write("deploy/kustomization.yaml", "resources: []");
    sandbox.write("role.txt", ROLE);
    let output = sandbox.check(". --heads --needs role.txt");
    let report = output.json();
    assert_eq!(
        report["checked"][0],
        json!({"source": "./demo/1.2.0", "kind": "bundle", "package": "demo", "needs": 1, "platform": "kubernetes"})
    );
    assert_eq!(output.column("checked", "kind"), ["bundle", "chart"]);
    assert_eq!(
        output.column("passed_over", "source"),
        ["./deploy", "./demo/1.0.0", "./demo/1.1.0"]
    );
    assert!(output.column("passed_over", "reason")[1].contains("--heads"));
    assert_eq!(report["skipped"][0]["sources"], json!(["./chart"]));
}

#[test]
fn every_format_says_how_much_could_not_be_judged() {
    let sandbox = Sandbox::new();
    sandbox.write("index/catalog.json", stream(&objects(3)));
    for format in [
        "text",
        "markdown",
        "github",
        "html",
        "json-alpha1",
        "operator-pipelines",
        "junit",
        "sarif",
    ] {
        let output = sandbox.run(&format!("check index --format {format}"));
        let amount = if ["junit", "sarif"].contains(&format) {
            "could not be judged 3 times"
        } else {
            "3 bundles could not be judged"
        };
        assert!(
            output.code == 0 && output.stdout.contains(amount),
            "{format}: {output:?}"
        );
    }
}

#[test]
fn verbose_names_the_units_and_says_what_each_file_was_taken_for() {
    let sandbox = stale_package();
    sandbox.write("index/catalog.json", stream(&objects(1)));
    sandbox.write("notes.yaml", "about: nothing");
    assert!(!sandbox.run("check .").stdout.contains("- ./demo/1.0.0"));
    let verbose = sandbox.run("check . -v");
    assert!(verbose.stdout.contains("- ./demo/1.0.0"));
    for line in [
        "./demo/1.0.0: a bundle, since",
        "catalog.json: a part of the catalog ./index",
        "./notes.yaml: nothing to check",
    ] {
        assert!(verbose.stderr.contains(line), "{line}: {verbose:?}");
    }
}

#[test]
fn a_predecessor_that_cannot_be_read_is_a_skip_in_the_next_version_only() {
    let sandbox = Sandbox::new();
    for version in ["1.0.0", "1.1.0", "1.2.0", "1.3.0"] {
        sandbox.bundle(&format!("demo/{version}"), version);
    }
    sandbox.append(&format!("demo/1.1.0/{CSV}"), "a: [");
    let skips = |version| {
        sandbox
            .check(&format!("demo/{version}"))
            .skips_of("selector-changed")
    };
    assert_eq!(skips("1.2.0"), ["an earlier version could not be read"]);
    assert!(skips("1.3.0").is_empty());
}

#[test]
fn needs_that_are_malformed_or_absent_are_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.bundle("demo/1.0.0", "1.0.0");
    for (from, to, cause) in [
        (
            "verbs: [get]",
            "verbs: get",
            "line 4: `verbs` must be a list",
        ),
        ("verbs:", "verb:", "did you mean `verbs`"),
        ("apiGroups: [''], ", "", "apiGroups"),
        ("rules:", "rule:", "did you mean `rules`"),
        ("- {api", "  {api", "`rules` must be a list"),
    ] {
        sandbox.write("role.yaml", ROLE.replace(from, to));
        let output = sandbox.check("demo --needs role.yaml");
        output.assert_failed_with(cause);
        assert!(!output.skips_of("permission-missing").is_empty());
    }
    sandbox.write("source/main.go", "package main\n");
    sandbox
        .check("demo --needs source")
        .assert_failed_with("nothing to compare the grants with");
}

#[test]
fn json_keeps_every_character_and_leaves_none_that_acts() {
    let sandbox = stale_package();
    sandbox.edit(
        &format!("demo/1.1.0/{CSV}"),
        "demo.v1.1.0",
        r###""##[error] ##vso[x] \u009b \u202e""###,
    );
    for format in [
        "json",
        "sarif",
        "json-alpha1",
        "text",
        "markdown",
        "github",
        "junit",
    ] {
        let text = sandbox.run(&format!("check demo --format {format}")).stdout;
        for active in ["##[", "##vso[", "\u{9b}", "\u{202e}"] {
            assert!(!text.contains(active), "{format} has {active:?}");
        }
    }
    assert_eq!(
        sandbox.check("demo").each("bundle")[0],
        "##[error] ##vso[x] \u{9b} \u{202e}"
    );
}
