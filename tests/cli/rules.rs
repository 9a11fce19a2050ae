//! Every rule against its cases, and the rules' documentation.

use std::fs;

use itertools::Itertools;
use rayon::prelude::*;

use crate::support::cases::{cases, rule_ids};
use crate::support::{Sandbox, project};

#[test]
fn every_rule_fires_and_stays_quiet_as_its_cases_say() {
    let problems = rule_ids().into_par_iter().flat_map_iter(|rule| {
        let cases = cases(&rule);
        assert!(
            !cases
                .iter()
                .map(|case| case.expected.is_empty())
                .all_equal(),
            "{rule} needs a failing and a passing case"
        );
        cases
            .iter()
            .filter_map(|case| case.problem(&rule))
            .collect_vec()
    });
    let problems: Vec<_> = problems.collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn the_first_case_of_each_rule_reads_well() {
    let text = rule_ids().into_par_iter().map(|rule| {
        let case = cases(&rule).remove(0);
        let text = case
            .sandbox
            .run(&format!("check {} --select {rule}", case.arguments))
            .stdout;
        let text = regex::Regex::new(r"127\.0\.0\.1:\d+")
            .unwrap()
            .replace_all(&text, "REGISTRY");
        text.split("\n\nCould not be judged")
            .next()
            .unwrap()
            .split("\n\nChecked ")
            .next()
            .unwrap()
            .to_owned()
    });
    insta::assert_snapshot!(text.collect::<Vec<_>>().join("\n\n"));
}

#[test]
fn the_generated_docs_are_current() {
    let generated = Sandbox::new().run("rules --markdown").stdout;
    assert!(
        generated == fs::read_to_string(project("docs/rules.md")).unwrap(),
        "run scripts/generate"
    );
    let schema = Sandbox::new().run("schema").stdout;
    assert!(
        schema == fs::read_to_string(project("docs/olmscan.schema.json")).unwrap(),
        "run scripts/generate"
    );
}

#[test]
fn one_rule_is_explained_and_a_misspelt_one_is_corrected() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run("rules stale-image")
            .stdout
            .contains("second witness")
    );
    sandbox
        .run("rules stale-imge")
        .assert_failed_with("did you mean `stale-image`");
}
