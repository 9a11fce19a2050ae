//! `--write-baseline` and `--baseline`

use crate::support::catalog::{CATALOG, objects, publish, stream};
use crate::support::proxy::Proxy;
use crate::support::{CSV, Sandbox, WATCH_ENV, base, project, stale_package};

#[test]
fn only_what_is_new_fails_and_what_is_gone_is_named() {
    let sandbox = stale_package();
    assert_eq!(
        sandbox.run("check demo --write-baseline known.json").code,
        0
    );
    sandbox.edit(&format!("demo/1.1.0/{CSV}"), "spec:\n", "\n\nspec:\n");
    std::fs::rename(sandbox.path("demo"), sandbox.path("moved")).unwrap();
    sandbox.write(
        "known.json",
        format!(
            "\u{feff}{}",
            sandbox.read("known.json").replace('\n', "\r\n")
        ),
    );
    let unchanged = sandbox.check("moved --baseline known.json");
    assert_eq!(
        (
            unchanged.code,
            unchanged.json()["summary"]["suppressed"].as_u64()
        ),
        (0, Some(2))
    );

    sandbox.stale_bundle("moved", "1.3.0");
    sandbox.write(&format!("moved/1.2.0/{CSV}"), base(CSV, "1.2.0"));
    let changed = sandbox.check("moved --baseline known.json");
    assert_eq!(
        (changed.code, changed.each("bundle")),
        (1, vec!["demo.v1.3.0".to_owned()])
    );
    assert_eq!(changed.json()["fixed"][0]["bundle"], "demo.v1.2.0");
    assert!(
        sandbox
            .run("check moved --baseline known.json")
            .stdout
            .contains("Fixed since the baseline")
    );
}

#[test]
fn a_narrowed_scan_neither_calls_the_rest_fixed_nor_drops_it() {
    let sandbox = stale_package();
    sandbox.run("check demo --write-baseline known.json");
    let whole = sandbox.read("known.json");
    for narrowed in ["demo/1.2.0", "demo --heads", "demo --ignore stale-image"] {
        assert_eq!(
            sandbox
                .check(&format!("{narrowed} --baseline known.json"))
                .json()["fixed"],
            serde_json::json!([]),
            "{narrowed}"
        );
    }
    sandbox.run("check demo --heads --write-baseline known.json");
    assert_eq!(sandbox.read("known.json"), whole);
}

#[test]
fn a_finding_that_has_grown_more_severe_is_new() {
    let sandbox = stale_package();
    sandbox.run("check demo --write-baseline known.json");
    sandbox.edit("known.json", "\"error\"", "\"note\"");
    assert_eq!(
        sandbox.check("demo --baseline known.json").each("bundle"),
        ["demo.v1.1.0"]
    );
}

/// These files stand for what users have stored. They are never regenerated.
#[test]
fn version_1_of_each_stored_format_still_opens() {
    let sandbox = stale_package();
    for name in ["olmscan.toml", "baseline.json"] {
        sandbox.write(
            name,
            std::fs::read(project("tests/fixtures/stored-v1").join(name)).unwrap(),
        );
    }
    let output = sandbox.check("");
    assert_eq!(
        (
            output.code,
            output.json()["summary"]["suppressed"].as_u64(),
            &*output.stderr
        ),
        (0, Some(2), "")
    );
    sandbox.write("baseline.json", r#"{"version": 2, "findings": {}}"#);
    sandbox
        .check("")
        .assert_failed_with("baseline.json: it is of version 2");
}

const ROLE: &str = "kind: Role\nrules: [{apiGroups: [''], resources: [secrets], verbs: [get]}]";

fn write_baseline(sandbox: &Sandbox, arguments: &str) {
    let output = sandbox.run(&format!("check {arguments} --write-baseline known.json"));
    assert!(
        output.code == 0 && sandbox.read("known.json").contains("fingerprint"),
        "{output:?}"
    );
}

/// The scan must call no entry fixed or removed, and keep each when it writes the baseline anew.
#[track_caller]
fn assert_keeps_every_entry(sandbox: &Sandbox, arguments: &str) {
    let before = sandbox.read("known.json");
    let output = sandbox.check(&format!(
        "{arguments} --baseline known.json --write-baseline known.json"
    ));
    assert_eq!(output.column("fixed", "rule"), [""; 0]);
    assert_eq!(output.column("removed", "rule"), [""; 0]);
    let after = sandbox.read("known.json");
    for line in before.lines() {
        assert!(after.contains(line.trim_end_matches(',')), "{line} is gone");
    }
}

fn dropped_watch() -> Sandbox {
    let sandbox = Sandbox::new();
    for version in ["1.0.0", "1.1.0"] {
        sandbox.bundle(&format!("demo/{version}"), version);
    }
    sandbox.edit(&format!("demo/1.1.0/{CSV}"), WATCH_ENV, "");
    sandbox
}

#[test]
fn an_entry_stays_when_its_needs_are_mistyped_or_not_given() {
    let sandbox = dropped_watch();
    sandbox.write("role.yaml", ROLE);
    write_baseline(&sandbox, "demo --needs role.yaml");
    assert_keeps_every_entry(&sandbox, "demo --needs typo.yaml");
    assert_keeps_every_entry(&sandbox, "demo");
}

#[test]
fn an_entry_stays_when_its_bundle_or_its_predecessor_stops_parsing() {
    for file in [
        format!("1.1.0/{CSV}"),
        format!("1.0.0/{CSV}"),
        "1.1.0/metadata/annotations.yaml".to_owned(),
    ] {
        let sandbox = dropped_watch();
        write_baseline(&sandbox, "demo");
        sandbox.append(&format!("demo/{file}"), "a: [");
        assert_keeps_every_entry(&sandbox, "demo");
    }
}

#[test]
fn an_entry_stays_when_the_predecessor_is_no_longer_named() {
    let sandbox = dropped_watch();
    std::fs::rename(sandbox.path("demo/1.0.0"), sandbox.path("old")).unwrap();
    write_baseline(&sandbox, "demo --previous old");
    assert_keeps_every_entry(&sandbox, "demo");
}

#[test]
fn an_entry_stays_when_the_registry_refuses_or_fails() {
    let sandbox = dropped_watch();
    let registry = publish(0);
    sandbox.mirror_to(&registry.host);
    write_baseline(&sandbox, "demo --inspect-images --no-cache");
    assert!(sandbox.read("known.json").contains("image-missing"));
    for status in [403, 503] {
        let proxy = Proxy::start(&registry.host, move |_| {
            crate::support::proxy::answer(status, "", "")
        });
        sandbox.mirror_to(&proxy.host);
        assert_keeps_every_entry(&sandbox, "demo --inspect-images --no-cache --retries 0");
    }
}

#[test]
fn an_entry_stays_when_heads_leaves_out_the_history_that_it_rests_on() {
    let sandbox = Sandbox::new();
    let registry = publish(3);
    sandbox.mirror_to(&registry.host);
    write_baseline(&sandbox, CATALOG);
    assert_keeps_every_entry(&sandbox, &format!("{CATALOG} --heads"));

    // The head runs the digest of the first version, which is not its predecessor.
    for (version, digit) in [("1.0.0", "a"), ("1.1.0", "b"), ("1.2.0", "a")] {
        let image = format!(
            " image: registry.example/demo/operator@sha256:{}",
            digit.repeat(64)
        );
        let csv = base(CSV, version).replace(
            &format!(" image: registry.example/demo/operator:v{version}"),
            &image,
        );
        registry.push(
            &format!("demo/bundle:{version}"),
            &[crate::support::registry::bundle_layer(&csv)],
        );
    }
    write_baseline(&sandbox, CATALOG);
    assert!(
        sandbox
            .read("known.json")
            .contains("version 1.2.0 runs the image of 1.0.0")
    );
    assert_keeps_every_entry(&sandbox, &format!("{CATALOG} --heads"));
}

#[test]
fn the_entries_of_a_deleted_bundle_or_package_are_removed_and_not_fixed() {
    let sandbox = stale_package();
    sandbox.stale_bundle("other", "1.1.0");
    sandbox.edit(
        "other/1.1.0/metadata/annotations.yaml",
        "package.v1: demo",
        "package.v1: other",
    );
    write_baseline(&sandbox, ".");
    for narrowed in ["demo", "other/1.1.0", ". --package other"] {
        assert_keeps_every_entry(&sandbox, narrowed);
    }
    sandbox.remove("demo/1.2.0");
    sandbox.remove("other");
    let output = sandbox.check(". --baseline known.json --write-baseline known.json");
    assert_eq!(output.column("fixed", "package"), [""; 0]);
    assert_eq!(output.column("removed", "package"), ["demo", "other"]);
    assert_eq!(sandbox.read("known.json").matches("fingerprint").count(), 1);
}

#[test]
fn an_entry_of_the_first_release_has_the_same_fates() {
    let fate_after = |change: fn(&Sandbox)| {
        let sandbox = stale_package();
        std::fs::copy(
            project("tests/fixtures/stored-v1/baseline.json"),
            sandbox.path("known.json"),
        )
        .unwrap();
        change(&sandbox);
        let output = sandbox.check("demo --baseline known.json");
        (
            output.column("fixed", "rule").len(),
            output.column("removed", "rule").len(),
        )
    };
    assert_eq!(
        fate_after(|sandbox| sandbox.bundle("demo/1.1.0", "1.1.0")),
        (1, 0)
    );
    assert_eq!(fate_after(|sandbox| sandbox.remove("demo/1.1.0")), (0, 1));
    assert_eq!(
        fate_after(|sandbox| sandbox.append(&format!("demo/1.1.0/{CSV}"), "a: [")),
        (0, 0)
    );
}

/// `small` makes a finding in 1.1.0, and `larger` makes the same finding stand for more.
#[track_caller]
fn assert_growth_is_new(rule: &str, small: impl Fn(&Sandbox), larger: impl Fn(&Sandbox)) {
    let sandbox = Sandbox::new();
    for version in ["1.0.0", "1.1.0"] {
        sandbox.bundle(&format!("demo/{version}"), version);
    }
    sandbox.write("role.yaml", ROLE);
    let arguments = format!("demo --needs role.yaml --select {rule}");
    small(&sandbox);
    let fingerprints = sandbox.check(&arguments).each("fingerprint");
    write_baseline(&sandbox, &arguments);
    assert_eq!(
        sandbox
            .check(&format!("{arguments} --baseline known.json"))
            .rules(),
        [""; 0]
    );
    larger(&sandbox);
    assert_eq!(
        sandbox
            .check(&format!("{arguments} --baseline known.json"))
            .each("fingerprint"),
        fingerprints
    );
}

#[test]
fn a_finding_that_stands_for_more_is_new() {
    let csv = format!("demo/1.1.0/{CSV}");
    let crd = "demo/1.1.0/manifests/widgets.yaml";
    assert_growth_is_new(
        "permission-missing",
        |_| {},
        |sandbox| sandbox.edit("role.yaml", "[get]", "[get, delete]"),
    );
    assert_growth_is_new(
        "cluster-resource-in-role",
        |sandbox| sandbox.edit(&csv, "[configmaps]", "[nodes]"),
        |sandbox| sandbox.edit(&csv, "[nodes]", "[nodes, persistentvolumes]"),
    );
    assert_growth_is_new(
        "manifest-invalid",
        |sandbox| sandbox.append(crd, "a: b: c\n"),
        |sandbox| sandbox.edit(crd, "a: b: c", "\td: e"),
    );
    let budget = |sandbox: &Sandbox, name: &str| {
        let object = format!(
            "{{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {{name: {name}}}}}"
        );
        sandbox.write(&format!("demo/1.1.0/manifests/{name}.yaml"), object);
    };
    assert_growth_is_new(
        "removed-api",
        |sandbox| budget(sandbox, "one"),
        |sandbox| budget(sandbox, "two"),
    );
    assert_growth_is_new(
        "crd-schema-breaking",
        |sandbox| sandbox.edit(crd, "type: integer", "type: string"),
        |sandbox| sandbox.edit(crd, "[red, green]", "[red]"),
    );
}

#[test]
fn a_finding_that_has_shrunk_stays_hidden() {
    let sandbox = dropped_watch();
    sandbox.write("role.yaml", ROLE.replace("[get]", "[get, delete]"));
    write_baseline(&sandbox, "demo --needs role.yaml");
    sandbox.write("role.yaml", ROLE);
    assert_eq!(
        sandbox
            .check("demo --needs role.yaml --baseline known.json")
            .code,
        0
    );
}

#[test]
fn no_finding_is_recorded_before_it_is_shown_and_no_report_replaces_a_baseline() {
    let sandbox = stale_package();
    let empty = r#"{"version": 1, "findings": []}"#;
    sandbox.write("known.json", empty);
    let update = "check demo --baseline known.json --write-baseline known.json";
    sandbox
        .run(&format!("{update} --format html=absent/report.html"))
        .assert_failed_with("cannot write");
    sandbox
        .run(&format!("{update} --format json=./known.json"))
        .assert_failed_with("would overwrite the baseline");
    assert_eq!(sandbox.read("known.json"), empty);
}

#[test]
fn only_a_whole_scan_replaces_a_file_that_is_no_baseline() {
    let sandbox = stale_package();
    sandbox.write("known.json", "<<<<<<< ours");
    sandbox
        .run("check demo --heads --write-baseline known.json")
        .assert_failed_with("its entries cannot be kept");
    write_baseline(&sandbox, "demo");
}

#[test]
fn a_catalog_s_fingerprints_do_not_depend_on_the_target() {
    let mut objects = objects(1);
    objects[0]["defaultChannel"] = "gone".into();
    for folder in ["catalog", "catalog/v4.20"] {
        let sandbox = Sandbox::new();
        sandbox.write("Makefile", "");
        sandbox.write(&format!("{folder}/demo/catalog.json"), stream(&objects));
        let fingerprints = sandbox.check(".").each("fingerprint");
        assert_eq!(fingerprints.len(), 1);
        for target in [folder, &format!("{folder}/demo")] {
            assert_eq!(sandbox.check(target).each("fingerprint"), fingerprints);
        }
    }
}

/// The first release gave this finding one fingerprint under `check .`, and another under
/// `check catalog`.
#[test]
fn both_released_fingerprints_of_a_catalog_still_hide_its_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("Makefile", "");
    sandbox.write("catalog/catalog.yaml", "schema: olm.package\nname: demo\n");
    for stored in ["catalog-from-above.json", "catalog-as-target.json"] {
        std::fs::copy(
            project("tests/fixtures/stored-v1").join(stored),
            sandbox.path("known.json"),
        )
        .unwrap();
        for target in [".", "catalog"] {
            let output = sandbox.check(&format!("{target} --baseline known.json"));
            assert_eq!(
                (output.code, output.column("fixed", "rule").len()),
                (0, 0),
                "{stored} {target}"
            );
        }
    }
}
