//! `olmscan.toml`

use crate::support::{Output, stale_package};

fn waiver(fields: &str) -> String {
    format!("[[waivers]]\nrule = \"stale-image\"\nreason = \"known\"\n{fields}\n")
}

#[test]
fn it_is_found_upward_and_its_paths_are_its_own() {
    let sandbox = stale_package();
    sandbox.write(
        "olmscan.toml",
        "\u{feff}targets = [\"demo\"]\r\n[rules]\r\nstale-image = \"warning\"\r\n",
    );
    let below = Output::of(
        sandbox
            .command("check --format json")
            .current_dir(sandbox.path("demo/1.0.0")),
        "",
    );
    assert_eq!(
        (below.code, below.each("severity")),
        (0, vec!["warning".to_owned(); 2])
    );
    sandbox.write("other.toml", "[rules]\nstale-image = \"off\"\n");
    assert!(
        !sandbox
            .check("demo --config other.toml")
            .stdout
            .contains("stale-image")
    );
}

#[test]
fn a_waiver_holds_for_its_package_and_versions_until_it_expires() {
    let sandbox = stale_package();
    for (fields, left, notice) in [
        ("package = \"demo\"\nversions = \"<1.2.0\"", 1, ""),
        ("expires = \"2999-01-01\"", 0, ""),
        ("expires = 2020-01-01", 2, "expired on 2020-01-01"),
        ("package = \"dmeo\"", 2, "matches nothing"),
        ("versions = \">2.0.0\"", 2, "matches nothing"),
    ] {
        sandbox.write("olmscan.toml", waiver(fields));
        let output = sandbox.check("demo");
        assert_eq!(
            (output.rules().len(), output.stderr.is_empty()),
            (left, notice.is_empty()),
            "{fields}"
        );
        assert!(output.stderr.contains(notice) && output.stdout.contains(notice));
    }
    assert_eq!(
        sandbox.check("demo/1.0.0").stderr,
        "",
        "a part of the package says nothing of the waiver"
    );
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let sandbox = stale_package();
    for (text, cause) in [
        ("\ntarget = []".to_owned(), "line 2: unknown field `target`"),
        (
            "[rules]\nstale-imge = \"off\"".into(),
            "did you mean `stale-image`",
        ),
        (
            "[[waivers]]\nrule = \"stale-image\"".into(),
            "missing field `reason`",
        ),
        (
            waiver("versions = \"^1.0.0\""),
            "line 4: `^` is not an operator",
        ),
        ("version = 2\nnew = 1".into(), "upgrade it"),
    ] {
        sandbox.write("olmscan.toml", text);
        sandbox.run("check demo").assert_failed_with(cause);
    }
}

#[test]
fn one_target_s_config_never_speaks_for_another() {
    let sandbox = stale_package();
    sandbox.stale_bundle("other", "1.1.0");
    sandbox.write("demo/olmscan.toml", "[rules]\nstale-image = \"off\"\n");
    sandbox
        .check("demo other")
        .assert_failed_with("not under the same olmscan.toml");
    assert_eq!(
        sandbox.check("demo other --config demo/olmscan.toml").code,
        0
    );
}
