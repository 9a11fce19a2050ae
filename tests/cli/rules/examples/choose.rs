//! Picks the two cases that make a rule's examples.

use itertools::Itertools;
use similar::{DiffTag, TextDiff};

use super::run::Run;
use super::{command, registry_sentence};
use crate::support::cases::{Case, Step, cases};

pub struct Pair {
    pub bad: Run,
    pub good: Run,
}

/// How poor a good example would be beside a bad one. Fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Drawbacks {
    /// With other flags, the rule may not even run.
    has_other_command: bool,
    /// The rule may be quiet only for lack of evidence.
    skips_more: bool,
    /// A reader may copy it, so it should be right by the other rules too.
    other_errors: usize,
    /// It has no lines to set beside the bad ones.
    lacks_faulty_file: bool,
    other_warnings: usize,
    /// It should mend the file that the finding is in, and not, say, an earlier version.
    other_changed_files: usize,
    /// The less differs, the plainer it is what the rule is about.
    changed_characters: usize,
}

/// The cases that are marked `example`. By default, the bad one is the first case that fires, and
/// the good one is whatever is most like it and stays quiet.
pub fn examples(rule: &str) -> Pair {
    let (quiet, firing): (Vec<Case>, Vec<Case>) = cases(rule).into_iter().partition(Case::is_quiet);
    if let Some(bad) = marked(rule, &firing) {
        return pair_for(rule, bad, &quiet);
    }
    let Some((first, later)) = firing.split_first() else {
        panic!("{rule} has no case in which it fires");
    };
    let first_pair = pair_for(rule, first, &quiet);
    if !lacks_faulty_file(&first_pair.good, &first_pair.bad) {
        return first_pair;
    }
    // Deleting the file teaches little, so a later case that can be mended in place is better.
    for case in later.iter().filter(|case| case.expected == first.expected) {
        let pair = pair_for(rule, case, &quiet);
        if !lacks_faulty_file(&pair.good, &pair.bad) {
            return pair;
        }
    }
    first_pair
}

fn pair_for(rule: &str, bad: &Case, quiet: &[Case]) -> Pair {
    let bad = run(rule, bad);
    let good = match marked(rule, quiet) {
        Some(case) => run(rule, case),
        None => nearest_quiet(rule, quiet, &bad),
    };
    Pair { bad, good }
}

fn marked<'a>(rule: &str, cases: &'a [Case]) -> Option<&'a Case> {
    let marked = cases.iter().filter(|case| case.is_example).at_most_one();
    marked.unwrap_or_else(|_| panic!("{rule} marks two bad or two good cases as its example"))
}

fn run(rule: &str, case: &Case) -> Run {
    Run::of(rule, case.clone()).unwrap_or_else(|problem| panic!("{problem}"))
}

/// A quiet case is often a near miss that shares little with the bad one. So the bad case with its
/// changes undone competes too, if a run shows it to be quiet.
fn nearest_quiet(rule: &str, quiet: &[Case], bad: &Run) -> Run {
    let mut candidates = quiet.iter().map(|case| run(rule, case)).collect_vec();
    for case in with_changes_undone(bad) {
        if let Ok(quiet_run) = Run::of(rule, case) {
            candidates.push(quiet_run);
        }
    }
    let nearest = candidates
        .into_iter()
        .min_by_key(|candidate| drawbacks(candidate, bad));
    nearest.unwrap_or_else(|| panic!("{rule} has no case in which it stays quiet"))
}

/// The bad case without each one of its changes, and without all of its edits.
fn with_changes_undone(bad: &Run) -> Vec<Case> {
    let case = &bad.case;
    let mut variants = Vec::new();
    for position in case.steps.iter().positions(|step| may_undo(step, bad)) {
        let mut steps = case.steps.clone();
        steps.remove(position);
        variants.push(case.quiet_with(steps));
    }
    if case.steps.iter().filter(|step| is_edit(step)).count() > 1 {
        let mut steps = case.steps.clone();
        steps.retain(|step| !is_edit(step));
        variants.push(case.quiet_with(steps));
    }
    variants
}

fn is_edit(step: &Step) -> bool {
    matches!(step, Step::Edit { .. })
}

fn may_undo(step: &Step, bad: &Run) -> bool {
    match step {
        Step::Edit { .. } | Step::Delete { .. } => true,
        // Any other file sets the scene, and without it the rule would only have nothing to judge.
        Step::Write { path, .. } => Some(path.as_str()) == bad.faulty_path(),
        Step::AddBundle { .. } | Step::Commit => false,
    }
}

fn drawbacks(good: &Run, bad: &Run) -> Drawbacks {
    let changed_paths = itertools::chain(good.paths_unlike_in(bad), bad.paths_unlike_in(good));
    let other_changed_files = changed_paths
        .filter(|&path| Some(path) != bad.faulty_path())
        .unique()
        .count();
    Drawbacks {
        has_other_command: command(good) != command(bad),
        skips_more: good.skips > bad.skips,
        other_errors: good.other_errors,
        lacks_faulty_file: lacks_faulty_file(good, bad),
        other_warnings: good.other_warnings,
        other_changed_files,
        changed_characters: changed_characters(good, bad),
    }
}

fn lacks_faulty_file(good: &Run, bad: &Run) -> bool {
    let Some(path) = bad.faulty_path() else {
        return false;
    };
    bad.files.contains_key(path) && good.counterpart_of(path, bad).is_none()
}

fn changed_characters(good: &Run, bad: &Run) -> usize {
    let mut count = strsim::levenshtein(
        &registry_sentence(bad).unwrap_or_default(),
        &registry_sentence(good).unwrap_or_default(),
    );
    for (path, file) in &bad.files {
        let Some(good_path) = good.counterpart_of(path, bad) else {
            count += file.text.len();
            continue;
        };
        count += strsim::levenshtein(path, good_path);
        count += text_distance(&file.text, &good.files[good_path].text);
    }
    for (path, file) in &good.files {
        if bad.counterpart_of(path, good).is_none() {
            count += file.text.len();
        }
    }
    count
}

/// The edit distance, worked out only over the lines that differ, since it takes quadratic time.
fn text_distance(old: &str, new: &str) -> usize {
    let old_lines = old.lines().collect_vec();
    let new_lines = new.lines().collect_vec();
    let mut distance = 0;
    for change in TextDiff::from_lines(old, new).ops() {
        if change.tag() != DiffTag::Equal {
            let removed = old_lines[change.old_range()].concat();
            let added = new_lines[change.new_range()].concat();
            distance += strsim::levenshtein(&removed, &added);
        }
    }
    distance
}
