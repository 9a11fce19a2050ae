//! `--write-baseline` and `--baseline`

use crate::support::{CSV, base, project, stale_package};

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
