//! Policy in submissions and in sweeps, and findings that have one cause.

use serde_json::Value;

use crate::support::{CSV, Output, Sandbox};

const LINKS: &str = "  links: [{name: Home, url: \"https://example.com/demo\"}]\n";

/// A community repository in which every version lacks the links that its pipeline requires.
fn repository(versions: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("config.yaml", "organization: community-operators\n");
    sandbox.write("operators/demo/ci.yaml", "updateGraph: semver-mode\n");
    for version in versions {
        add(&sandbox, version);
    }
    sandbox
}

fn add(sandbox: &Sandbox, version: &str) {
    let folder = format!("operators/demo/{version}");
    sandbox.bundle(&folder, version);
    sandbox.edit(&format!("{folder}/{CSV}"), LINKS, "");
}

fn of_rule(output: &Output, rule: &str) -> Vec<Value> {
    let mut findings = output.findings();
    findings.retain(|finding| finding["rule"] == rule);
    findings
}

fn severities(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    let findings = of_rule(&sandbox.check(arguments), "listing-incomplete");
    assert!(findings.iter().all(|finding| finding["class"] == "policy"));
    findings.iter().map(|one| one["severity"].clone()).collect()
}

#[test]
fn policy_fails_a_bundle_that_is_named_and_is_a_note_in_a_sweep() {
    let sandbox = repository(&["1.0.0"]);
    for sweep in [".", "operators", "operators/demo", ". --heads"] {
        assert_eq!(severities(&sandbox, sweep), ["note"], "{sweep}");
    }
    for named in [
        "operators/demo/1.0.0",
        "operators/demo/1.0.0/manifests",
        "operators operators/demo/1.0.0",
    ] {
        assert_eq!(severities(&sandbox, named), ["error"], "{named}");
    }
}

#[test]
fn policy_fails_what_has_changed_since_a_commit() {
    let sandbox = repository(&["1.0.0"]);
    sandbox.commit();
    add(&sandbox, "1.1.0");
    assert_eq!(severities(&sandbox, "--since HEAD"), ["error"]);
}

#[test]
fn the_formats_of_the_validators_hold_every_bundle_to_policy() {
    let sandbox = repository(&["1.0.0", "1.1.0"]);
    for format in ["json-alpha1", "operator-pipelines"] {
        let output = sandbox.run(&format!("check operators --format {format}"));
        assert_eq!((output.code, &output.json()["passed"]), (1, &false.into()));
    }
}

#[test]
fn the_bundle_of_an_operators_own_repository_is_a_submission() {
    let sandbox = Sandbox::new();
    sandbox.bundle("bundle", "1.0.0");
    assert_eq!(sandbox.check(". --profile community").code, 0);
    sandbox.edit(&format!("bundle/{CSV}"), LINKS, "");
    assert_eq!(severities(&sandbox, ". --profile community"), ["error"]);
    sandbox.bundle("bundle-ocp", "1.0.0");
    assert_eq!(severities(&sandbox, ". --profile community"), ["error"]);
}

#[test]
fn what_the_baseline_of_a_sweep_has_stays_hidden_in_a_submission() {
    let sandbox = repository(&["1.0.0"]);
    sandbox.run("check . --write-baseline known.json");
    let output = sandbox.check("operators/demo/1.0.0 --baseline known.json");
    assert_eq!((output.code, output.findings().len()), (0, 0));
}

#[test]
fn a_baseline_knows_each_of_the_findings_that_are_shown_as_one() {
    let sandbox = repository(&["1.0.0", "1.1.0", "1.2.0"]);
    sandbox.write("operators/demo/ci.yaml", "updateGraph: replaces-mode\n");
    let rule = "channel-heads-multiple";
    assert_eq!(of_rule(&sandbox.check("."), rule).len(), 1);
    sandbox.run("check . --write-baseline known.json");
    add(&sandbox, "1.3.0");

    let output = sandbox.check(". --baseline known.json");
    let messages = of_rule(&output, rule).into_iter();
    let messages: Vec<_> = messages.map(|one| one["message"].clone()).collect();
    assert_eq!(
        messages,
        ["in the channel `stable`, nothing upgrades from `demo.v1.2.0`"]
    );
    assert_eq!(output.json()["fixed"], serde_json::json!([]));
}

#[test]
fn only_the_highest_of_several_heads_among_folders_is_a_head() {
    let sandbox = repository(&["1.0.0", "1.1.0", "1.2.0"]);
    sandbox.write("operators/demo/ci.yaml", "updateGraph: replaces-mode\n");
    let output = sandbox.check(". --heads");
    assert_eq!(output.json()["summary"]["bundles"], 1);
}

#[test]
fn one_change_to_many_crds_is_one_finding() {
    let sandbox = Sandbox::new();
    for (version, size) in [("1.0.0", "integer"), ("1.1.0", "string")] {
        sandbox.bundle(&format!("demo/{version}"), version);
        let widgets = sandbox.read(&format!("demo/{version}/manifests/widgets.yaml"));
        for (plural, kind) in [("widgets", "Widget"), ("gears", "Gear"), ("cogs", "Cog")] {
            let crd = widgets.replace("widgets", plural).replace("Widget", kind);
            let path = format!("demo/{version}/manifests/{plural}.yaml");
            sandbox.write(&path, crd.replace("integer", size));
        }
    }
    let findings = of_rule(&sandbox.check("demo"), "crd-schema-breaking");
    let [finding] = &findings[..] else {
        panic!("{findings:?}");
    };
    let message = finding["message"].as_str().unwrap();
    for plural in ["widgets", "gears", "cogs"] {
        assert!(message.contains(plural), "{message}");
    }

    // What one CRD changes besides is still told, at its own place.
    sandbox.edit("demo/1.1.0/manifests/gears.yaml", "red, green", "red");
    let findings = of_rule(&sandbox.check("demo"), "crd-schema-breaking");
    assert_eq!(findings.len(), 1);
    let places = findings[0]["related"].to_string();
    assert!(places.contains("green"), "{places}");
}

#[test]
fn a_semver_template_has_the_channels_that_opm_generates() {
    let sandbox = repository(&["1.0.0", "1.1.0", "2.0.0"]);
    sandbox.write("operators/demo/ci.yaml", "fbc: {enabled: true}\n");
    let images = ["1.0.0", "1.1.0", "2.0.0"]
        .map(|version| format!("{{Image: \"registry.example/demo/bundle:{version}\"}}"));
    sandbox.write(
        "operators/demo/catalog-templates/semver.yaml",
        format!(
            "Schema: olm.semver\nGenerateMajorChannels: true\nFast: {{Bundles: [{}]}}\n",
            images.join(", ")
        ),
    );
    for (flags, count) in [
        ("--heads", 2),
        ("--channel fast-v1", 2),
        ("--channel fast", 3),
    ] {
        let output = sandbox.check(&format!("operators/demo {flags}"));
        assert_eq!(output.json()["summary"]["bundles"], count, "{flags}");
    }
}

#[test]
fn every_rule_that_can_give_an_error_cites_upstream() {
    let reference = Sandbox::new().run("rules --markdown").stdout;
    let uncited: Vec<_> = reference
        .split("\n### ")
        .filter(|section| section.contains("Severity: error.") && !section.contains("Sources:"))
        .filter_map(|section| section.lines().next())
        .collect();
    // Its proof lies in the bundle, and it claims no refusal.
    assert_eq!(uncited, ["stale-image"]);
}

#[test]
fn a_schema_that_versions_share_is_refused_in_each_of_them() {
    let sandbox = Sandbox::new();
    let long = format!(
        "description: {}\n                type: ",
        "text ".repeat(500)
    );
    for (version, size) in [("1.0.0", "integer"), ("1.1.0", "int"), ("1.2.0", "int")] {
        sandbox.bundle(&format!("demo/{version}"), version);
        let path = format!("demo/{version}/manifests/widgets.yaml");
        sandbox.edit(&path, "type: integer", &format!("{long}{size}"));
    }
    let output = sandbox.check("demo --select crd-invalid");
    assert_eq!(output.each("source"), ["demo/1.1.0", "demo/1.2.0"]);
}
