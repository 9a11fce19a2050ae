//! The HTML report, in a real Chromium.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{CSV, Output, Sandbox, base, hostile_package, stale_package};

const HELPERS: &str = r#"
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(node => node.textContent);
const open = node => new Promise(done => {
    node.addEventListener("toggle", done);
    node.open = true;
});
const press = (node, key) =>
    node.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
"#;

/// What `steps` returns when it runs in the report. The page's policy is widened by this one
/// script.
fn in_report(sandbox: &Sandbox, arguments: &str, steps: &str) -> Value {
    let page = sandbox
        .run(&format!("check {arguments} --format html"))
        .stdout
        .replace("script-src", "script-src 'nonce-test'");
    let script = format!(
        "(async () => {{ {HELPERS}{steps} }})()
            .catch(String)
            .then(seen => document.write(btoa(encodeURIComponent(JSON.stringify(seen)))))"
    );
    sandbox.write(
        "report.html",
        format!("{page}<script nonce=test>onload = () => {script}</script>"),
    );
    let mut command = Command::new("chromium");
    command.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    command.args([
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--virtual-time-budget=5000",
        "--dump-dom",
    ]);
    // Chromium refuses to start as root with its sandbox on.
    if sandbox.path("").metadata().unwrap().uid() == 0 {
        command.arg("--no-sandbox");
    }
    command
        .arg(format!(
            "--user-data-dir={}",
            sandbox.path(".browser").display()
        ))
        .arg(sandbox.path("report.html"));
    let output = Output::of(command.env("HOME", sandbox.path(".home")), "");
    let encoded = output
        .stdout
        .split("<body>")
        .nth(1)
        .and_then(|body| body.split('<').next())
        .unwrap_or_else(|| panic!("{output:?}"));
    let decoded = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, encoded).unwrap();
    serde_json::from_slice(&percent_encoding::percent_decode(&decoded).collect::<Vec<_>>()).unwrap()
}

#[test]
fn a_reader_gets_from_what_is_new_to_a_version_s_source_and_permissions() {
    let sandbox = stale_package();
    sandbox.bundle("clean/1.0.0", "1.0.0");
    sandbox.edit("clean/1.0.0/metadata/annotations.yaml", ": demo", ": clean");
    sandbox.run("check . --write-baseline known.json");
    sandbox.write(&format!("demo/1.1.0/{CSV}"), base(CSV, "1.1.0"));
    sandbox.stale_bundle("demo", "1.3.0");
    let steps = r##"
        const seen = { headings: texts("section:not([hidden]) h2"), ranked: texts(".name") };
        await open(all(".package")[0]);
        seen.marks = all(".package g").map(node => node.getAttribute("class"));
        all(".package g").at(-1).focus();
        press(document.activeElement, "ArrowLeft");
        press(document.activeElement, "Enter");
        seen.chosen = texts(".package h3").at(-1);
        for (const details of all(".package details")) await open(details);
        seen.marked = texts(".package mark")[0];
        seen.row = texts("tr:nth-child(2) td");
        press(document.body, "/");
        document.activeElement.value = "clea";
        document.activeElement.dispatchEvent(new Event("input", { bubbles: true }));
        return { ...seen, found: texts(".name") };"##;
    let expected = json!({
        "headings": [
            "New since the baseline: 1",
            "Fixed since the baseline: 1",
            "2 packages, worst channel heads first",
        ],
        "ranked": ["demo", "clean"],
        "marks": ["clean", "clean", "error", "error"],
        "chosen": "1 fault in demo.v1.2.0",
        "marked": "registry.example/demo/operator:v1.0.0",
        "row": [
            "demo", "configmaps", "get, list, watch, update",
            "own namespace", "own namespace, targets", "cluster",
        ],
        "found": ["clean"],
    });
    assert_eq!(
        in_report(&sandbox, ". --baseline known.json", steps),
        expected
    );
}

#[test]
fn markup_in_a_bundle_is_shown_and_not_built() {
    let steps = r#"
        for (let depth = 0; depth < 2; depth++) {
            for (const details of all("details:not([open])")) await open(details);
        }
        const isShown = document.querySelector("main").textContent.includes("<script>alert(1)");
        return [all("script").length, all("img").length, isShown];"#;
    assert_eq!(
        in_report(&hostile_package(), ".", steps),
        json!([3, 0, true])
    );
}
