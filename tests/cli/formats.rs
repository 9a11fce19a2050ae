//! Every format of `olmscan check`, and what the other commands generate.

use quick_xml::events::Event;
use serde_json::{Value, json};

use crate::support::{Sandbox, hostile_package, stale_package};

#[test]
fn one_run_writes_several_formats() {
    let sandbox = stale_package();
    let formats = [
        "github",
        "junit",
        "markdown",
        "json-alpha1",
        "operator-pipelines",
        "sarif",
    ];
    let flags = formats
        .map(|name| format!("--format {name}={name}.out"))
        .join(" ");
    let output = sandbox.run(&format!(
        "check demo/1.2.0 demo/1.0.0 gone {flags} --format json"
    ));
    assert_eq!(output.rules(), ["stale-image"]);
    for name in &formats[..5] {
        insta::assert_snapshot!(*name, sandbox.read(&format!("{name}.out")));
    }
    let mut run =
        serde_json::from_str::<Value>(&sandbox.read("sarif.out")).unwrap()["runs"][0].take();
    let rule = run["tool"].take()["driver"]["rules"]
        [run["results"][0]["ruleIndex"].as_u64().unwrap() as usize]
        .take();
    assert!(
        rule["id"] == "stale-image" && rule["help"]["text"].as_str().unwrap().contains("witness")
    );
    insta::assert_snapshot!("sarif", format!("{run:#}"));
    sandbox
        .run("check demo --format json --format sarif")
        .assert_failed_with("FORMAT=FILE");
}

#[test]
fn a_clean_run_has_the_shape_that_consumers_expect() {
    let run = |format: &str| {
        stale_package()
            .run(&format!("check demo/1.0.0 --format {format}"))
            .json()
    };
    for (format, no_outputs) in [
        ("json-alpha1", json!(null)),
        ("operator-pipelines", json!([])),
    ] {
        let report = run(format);
        assert_eq!(report["passed"], true);
        assert_eq!(report.get("outputs"), Some(&no_outputs));
    }
    assert_eq!(run("sarif")["runs"][0]["results"], json!([]));
}

#[test]
fn a_comment_stays_within_github_s_limit() {
    let sandbox = Sandbox::new();
    (0..150).for_each(|number| {
        sandbox.stale_bundle(&format!("p{number}"), "1.1.0");
        sandbox.edit(
            &format!("p{number}/1.1.0/metadata/annotations.yaml"),
            ": demo",
            &format!(": p{number}"),
        );
    });
    let comment = sandbox.run("check . --format markdown").stdout;
    assert!(comment.len() < 65_536 && comment.contains("more items did not fit"));
}

#[test]
fn text_from_a_bundle_stays_text() {
    let sandbox = hostile_package();
    let run = |format: &str| {
        sandbox
            .run(&format!("check . --notes --format {format}"))
            .stdout
    };
    for format in [
        "text",
        "json",
        "sarif",
        "github",
        "junit",
        "markdown",
        "html",
        "json-alpha1",
        "operator-pipelines",
    ] {
        let text = run(format);
        assert!(
            text.contains("alert(1)") && !text.contains('\x1b'),
            "{format}"
        );
        assert!(
            !text
                .lines()
                .any(|line| line.trim_start().starts_with("::error::")),
            "{format}"
        );
    }
    for format in ["junit", "markdown", "html"] {
        assert!(!run(format).contains("<script>alert"), "{format}");
    }
    let prose = regex::Regex::new("(?s)<pre>.*?</pre>")
        .unwrap()
        .replace_all(&run("markdown"), "")
        .into_owned();
    assert!(!run("markdown").contains("```") && !prose.contains(" @everyone"));
    assert!(
        run("github")
            .lines()
            .rev()
            .skip(1)
            .filter(|line| !line.starts_with("::notice title=olmscan::"))
            .all(|line| line.contains(" file=") && line.contains(",title="))
    );
    let xml = run("junit");
    let mut reader = quick_xml::Reader::from_str(&xml);
    while reader.read_event().unwrap() != Event::Eof {}
}

#[test]
fn completions_and_the_man_page_know_every_command() {
    for arguments in [
        "completions bash",
        "completions zsh",
        "completions fish",
        "man",
    ] {
        let text = Sandbox::new().run(arguments).stdout.replace("\\-", "-");
        assert!(
            ["write-baseline", "target-namespace", "against"]
                .iter()
                .all(|flag| text.contains(flag)),
            "{arguments}"
        );
    }
}
