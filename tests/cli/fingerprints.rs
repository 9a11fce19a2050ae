//! Rule ids and fingerprints are stored by users, so they are pinned in a file that no tool
//! rewrites.

use std::fs;

use itertools::Itertools;
use rayon::prelude::*;

use crate::support::cases::{cases, rule_ids};
use crate::support::project;

/// The fingerprints of a rule's findings in one of its cases.
struct Pin {
    rule: String,
    case: String,
    fingerprints: String,
}

fn rows(path: &str) -> Vec<Vec<String>> {
    let table = fs::read_to_string(project(path)).unwrap();
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    lines
        .map(|line| line.split('\t').map(String::from).collect())
        .collect()
}

fn pins() -> Vec<Pin> {
    let rows = rows("tests/fixtures/stored-v1/fingerprints.tsv").into_iter();
    rows.map(|row| Pin {
        rule: row[0].clone(),
        case: row[1].clone(),
        fingerprints: row[2].clone(),
    })
    .collect()
}

#[test]
fn every_rule_is_pinned_and_none_goes_away() {
    let pinned = pins()
        .into_iter()
        .map(|pin| pin.rule)
        .sorted()
        .dedup()
        .collect_vec();
    assert_eq!(rule_ids().into_iter().sorted().collect_vec(), pinned);
}

#[test]
fn released_fingerprints_never_change() {
    let pins_by_rule = pins().into_iter().into_group_map_by(|pin| pin.rule.clone());
    pins_by_rule.into_par_iter().for_each(|(rule, pins)| {
        let cases = cases(&rule);
        for pin in pins {
            let case = cases.iter().find(|case| case.title == pin.case);
            let case = case.unwrap_or_else(|| panic!("{rule} has lost its case `{}`", pin.case));
            // The first release gave a catalog two fingerprints, by how the target was spelt. One
            // is still reported, and a baseline that holds the other still hides the finding.
            let now = case.fingerprints(&rule);
            let is_kept = now == pin.fingerprints || case.is_hidden_by(&rule, &pin.fingerprints);
            assert!(is_kept, "{rule}: {}: now {now}", pin.case);
        }
    });
}

/// A cause that is renamed would lose its row, and so change its fingerprints.
#[test]
fn every_released_cause_keeps_its_name() {
    let mut source = String::new();
    for entry in ignore::Walk::new(project("src")) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|ending| ending == "rs") {
            source += &fs::read_to_string(path).unwrap();
        }
    }
    for row in rows("src/data/released-keys.tsv") {
        assert!(
            source.contains(&format!("\"{}\"", row[0])),
            "no code names the cause {}",
            row[0]
        );
    }
}
