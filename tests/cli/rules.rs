//! Every rule against its cases, and the rules' documentation.

mod examples;

use std::{env, fs};

use rayon::prelude::*;
use regex::Regex;

use crate::support::cases::{cases, rule_ids};
use crate::support::registry::{OCI, Registry};
use crate::support::{CSV, Sandbox, project};

/// Set to a rule's id, this limits the test of the cases to that rule's.
const ONLY_RULE: &str = "ONLY_RULE";
/// When this is set, the test of the examples first rewrites them. scripts/generate sets it.
const WRITE_EXAMPLES: &str = "WRITE_EXAMPLES";
const EXAMPLES_FILE: &str = "src/data/rule-examples.md";

#[test]
fn every_rule_fires_and_stays_quiet_as_its_cases_say() {
    let only = env::var(ONLY_RULE).ok();
    let rules = selected_rules(only.as_deref()).unwrap_or_else(|problem| panic!("{problem}"));
    let problems: Vec<String> = rules
        .par_iter()
        .flat_map(|rule| problems_of(rule))
        .collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn selected_rules(only: Option<&str>) -> Result<Vec<String>, String> {
    let mut rules = rule_ids();
    if let Some(only) = only {
        rules.retain(|rule| rule == only);
        if rules.is_empty() {
            return Err(format!("{ONLY_RULE}: there is no rule `{only}`"));
        }
    }
    Ok(rules)
}

fn problems_of(rule: &str) -> Vec<String> {
    let cases = cases(rule);
    let mut problems = Vec::new();
    if cases.iter().all(|case| case.is_quiet()) {
        problems.push(format!("{rule} has no case in which it fires"));
    }
    if !cases.iter().any(|case| case.is_quiet()) {
        problems.push(format!("{rule} has no case in which it stays quiet"));
    }
    for case in &cases {
        problems.extend(case.problem(rule));
    }
    problems
}

#[test]
fn the_cases_of_one_rule_can_be_selected_but_not_those_of_an_unknown_one() {
    assert_eq!(
        selected_rules(Some("stale-image")),
        Ok(vec!["stale-image".to_owned()])
    );
    assert_eq!(
        selected_rules(Some("stale")),
        Err("ONLY_RULE: there is no rule `stale`".to_owned())
    );
}

/// Why a rule was skipped on a bundle with one edit to its CSV.
fn skip_reasons(rule: &str, from: &str, to: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.bundle("demo", "1.1.0");
    sandbox.edit(&format!("demo/{CSV}"), from, to);
    let report = sandbox.check(&format!("demo --select {rule}")).json();
    assert_eq!(report["findings"], serde_json::json!([]));
    let skipped = report["skipped"].as_array().unwrap();
    skipped
        .iter()
        .map(|skip| skip["reason"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_mention_of_the_image_that_shows_no_release_is_skipped_and_not_passed() {
    let reason = "the operator's image is named in two ways, \
                  and a digest or commit does not show its release";
    let digest = format!("operator@sha256:{}", "a".repeat(64));
    let annotation = "operator:v1.1.0";
    assert_eq!(
        skip_reasons("annotation-mismatch", annotation, &digest),
        [reason]
    );
    assert!(skip_reasons("annotation-mismatch", annotation, "operator:1.1").is_empty());

    let variable = format!("value: registry.example/demo/{digest}");
    assert_eq!(
        skip_reasons("stale-related-image", "value: info", &variable),
        [reason]
    );
}

#[test]
fn an_image_whose_platforms_are_not_known_is_skipped_and_not_passed() {
    let registry = Registry::start();
    let config = serde_json::json!({"config": {}});
    registry.push_as("demo/operator:v1.0.0", OCI, &config, &[b"a layer".to_vec()]);
    let sandbox = Sandbox::new();
    sandbox.bundle("demo", "1.0.0");
    sandbox.mirror_to(&registry.host);

    let output = sandbox.check("demo --inspect-images --select image-platform-missing");
    assert_eq!(
        output.json()["skipped"][0]["reason"],
        "a registry does not say which platforms an image is built for"
    );
}

#[test]
fn the_first_case_of_each_rule_reads_well() {
    let reports: Vec<String> = rule_ids()
        .par_iter()
        .map(|rule| first_case_as_text(rule))
        .collect();
    insta::assert_snapshot!(reports.join("\n\n"));
}

/// The rule's findings as a terminal shows them, without the summary that follows.
fn first_case_as_text(rule: &str) -> String {
    let prepared = cases(rule).first().unwrap().prepare();
    let command = format!(
        "{} {} --select {rule}",
        prepared.command, prepared.arguments
    );
    let mut text = prepared.sandbox.run(&command).stdout;
    if let Some(registry) = &prepared.registry {
        text = text.replace(&registry.host, "REGISTRY");
    }
    let summary = Regex::new("\n\n(Trials:|Could not be judged|Checked )").unwrap();
    if let Some(found) = summary.find(&text) {
        text.truncate(found.start());
    }
    text
}

#[test]
fn the_examples_are_current() {
    let examples = examples::of_all_rules();
    if env::var_os(WRITE_EXAMPLES).is_some() {
        fs::write(project(EXAMPLES_FILE), &examples).unwrap();
    }
    assert_current(EXAMPLES_FILE, &examples);
}

#[test]
fn the_generated_docs_are_current() {
    let sandbox = Sandbox::new();
    assert_current("docs/olmscan.schema.json", &sandbox.run("schema").stdout);
    assert_current("docs/rules.md", &sandbox.run("rules --markdown").stdout);
}

#[track_caller]
fn assert_current(path: &str, generated: &str) {
    let stored = fs::read_to_string(project(path)).unwrap();
    // `assert_eq!` would print both files whole.
    assert!(stored == generated, "{path} is stale; run scripts/generate");
}

#[test]
fn the_reference_has_a_bad_and_a_good_example_of_every_rule() {
    let reference = Sandbox::new().run("rules --markdown").stdout;
    let rule_count = rule_ids().len();
    assert_eq!(reference.matches("\n**Bad.**").count(), rule_count);
    assert_eq!(reference.matches("\n**Good.**").count(), rule_count);
}

#[test]
fn one_rule_is_explained_with_its_own_examples() {
    let text = Sandbox::new().run("rules stale-image").stdout;
    assert!(text.contains("olmscan/repackaged-in"), "{text}");
    assert_eq!(text.matches("**Bad.**").count(), 1, "{text}");

    let (bad, good) = text.split_once("**Good.**").unwrap();
    assert!(bad.contains(" image: registry.example/demo/operator:v1.0.0"));
    assert!(bad.contains("error: version 1.1.0 runs the image `operator:v1.0.0`"));
    assert!(good.contains(" image: registry.example/demo/operator:v1.1.0"));
}

#[test]
fn a_misspelt_rule_is_corrected() {
    Sandbox::new()
        .run("rules stale-imge")
        .assert_failed_with("did you mean `stale-image`");
}
