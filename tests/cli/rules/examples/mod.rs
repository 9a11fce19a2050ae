//! Writes the bad and the good example of each rule from its cases.
//!
//! Both are run, and then cut down to the lines that matter: those that a finding points at, those
//! that the case changes in the clean bundle, and those in which the two examples differ.

mod choose;
mod compare;
mod excerpt;
mod gap;
mod outline;
mod readable;
mod run;

use itertools::Itertools;
use rayon::prelude::*;

use crate::support::cases::{BUNDLE_IMAGE, Target, rule_ids};
use compare::Excerpts;
use excerpt::Excerpt;
use run::Run;

const HEADER: &str = "<!-- Generated from tests/cases by scripts/generate. -->\n";

/// The text of src/data/rule-examples.md.
pub fn of_all_rules() -> String {
    let sections: Vec<String> = rule_ids().par_iter().map(|rule| section(rule)).collect();
    format!("{HEADER}{}", sections.concat())
}

fn section(rule: &str) -> String {
    let pair = choose::examples(rule);
    let excerpts = compare::excerpts(&pair.bad, &pair.good);
    let paragraphs = [
        format!("## {rule}"),
        bad_lead(&pair.bad),
        code_blocks(&excerpts.bad),
        report(&pair.bad),
        good_lead(&pair.good, &pair.bad, &excerpts),
        code_blocks(&excerpts.good),
    ];
    let mut paragraphs = paragraphs.iter().filter(|text| !text.is_empty());
    format!("\n{}\n", paragraphs.join("\n\n"))
}

/// Says what the files do not show.
fn bad_lead(bad: &Run) -> String {
    let mut sentences = vec!["**Bad.**".to_owned()];
    if bad.versions.len() > 1 {
        sentences.push(versions_sentence(bad));
    }
    sentences.extend(registry_sentence(bad));
    sentences.join(" ")
}

/// Says only what differs from the bad example.
fn good_lead(good: &Run, bad: &Run, excerpts: &Excerpts) -> String {
    let mut sentences = vec!["**Good.**".to_owned()];
    if good.versions != bad.versions && !good.versions.is_empty() {
        sentences.push(versions_sentence(good));
    }
    if registry_sentence(good) != registry_sentence(bad) {
        sentences.extend(registry_sentence(good));
    }
    if command(good) != command(bad) {
        sentences.push(format!("The command is `{}`.", command(good)));
    }
    if excerpts.good.len() < excerpts.bad.len() {
        sentences.push("The other files stay as they are.".to_owned());
    }
    sentences.join(" ")
}

fn versions_sentence(run: &Run) -> String {
    match run.versions.split_last() {
        Some((last, earlier)) if !earlier.is_empty() => {
            format!(
                "The package has versions {} and {last}.",
                earlier.join(", ")
            )
        }
        _ => format!("The package has only version {}.", run.versions.concat()),
    }
}

fn registry_sentence(run: &Run) -> Option<String> {
    match &run.case.target {
        Target::Files { .. } | Target::Trial { .. } => None,
        Target::BundleImage { key, value } => {
            Some(format!("The bundle's image has the label `{key}={value}`."))
        }
        Target::Inspected { image } => Some(format!(
            "The registry holds only `{image}`, built for linux/amd64."
        )),
    }
}

/// As a user would type it, with a registry of their own.
fn command(run: &Run) -> String {
    let arguments = match &run.case.target {
        Target::Files { arguments } => arguments,
        Target::BundleImage { .. } => &format!("registry.example/{BUNDLE_IMAGE}"),
        Target::Inspected { .. } => "demo --inspect-images",
        Target::Trial { arguments } => return format!("olmscan trial {arguments}"),
    };
    format!("olmscan check {arguments}")
}

fn report(bad: &Run) -> String {
    let mut command = command(bad);
    let findings = &bad.findings;
    if findings.iter().any(|finding| finding.severity == "note") {
        command += " --notes";
    }
    let messages = findings
        .iter()
        .map(|finding| format!("{}: {}", finding.severity, finding.message))
        .join("\n");
    format!("`{command}` reports:\n\n```text\n{messages}\n```")
}

/// Files that follow each other share a block if they are in one language.
fn code_blocks(excerpts: &[Excerpt]) -> String {
    let mut blocks = Vec::new();
    for group in excerpts.chunk_by(|left, right| left.language() == right.language()) {
        let language = group[0].language();
        let files = group.iter().map(Excerpt::render).join("\n\n");
        blocks.push(format!("```{language}\n{files}\n```"));
    }
    blocks.join("\n\n")
}
