//! Decides which files, and which of their lines, each of the two examples shows.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::excerpt::Excerpt;
use super::run::{File, Run};
use crate::support::BUNDLE_FILES;

/// A file that a case writes itself is shown whole, if it has no more lines than this.
const LONGEST_WHOLE_FILE: usize = 12;

pub struct Excerpts<'a> {
    pub bad: Vec<Excerpt<'a>>,
    /// Only of the files that differ.
    pub good: Vec<Excerpt<'a>>,
}

pub fn excerpts<'a>(bad: &'a Run, good: &'a Run) -> Excerpts<'a> {
    let mut of_bad = BTreeMap::new();
    for path in bad.files.keys() {
        of_bad.insert(path.as_str(), what_sets_apart(path, bad, good));
    }
    show_findings(&mut of_bad, bad);
    align_versions(&mut of_bad, bad);

    let mut of_good = Vec::new();
    for path in paths_to_show_again(bad, good) {
        let mut excerpt = what_sets_apart(path, good, bad);
        if let Some(bad_path) = bad.counterpart_of(path, good) {
            excerpt.show_same_as(&of_bad[bad_path]);
        }
        of_good.push(excerpt);
    }

    Excerpts {
        bad: finish(of_bad.into_values().collect(), bad, good),
        good: finish(of_good, good, bad),
    }
}

fn show_findings(excerpts: &mut BTreeMap<&str, Excerpt>, run: &Run) {
    for place in run.findings.iter().flat_map(|finding| &finding.places) {
        // A finding may point at a folder, or at a file that is missing.
        let Some(excerpt) = excerpts.get_mut(place.path.as_str()) else {
            continue;
        };
        match place.line {
            Some(line) => excerpt.show_finding(line),
            None => excerpt.show_if_nothing_else(),
        }
    }
}

/// A reader compares two versions of a file line by line, and would take a line that only one of
/// them shows for a change.
fn align_versions(excerpts: &mut BTreeMap<&str, Excerpt>, run: &Run) {
    for name in BUNDLE_FILES {
        let mut versions = Vec::new();
        for (&path, excerpt) in excerpts.iter_mut() {
            let is_of_bundle = run.files[path].version.is_some();
            if is_of_bundle && path.ends_with(name) && !excerpt.is_empty() {
                versions.push(excerpt);
            }
        }
        let unaligned = versions.iter().map(|one| (*one).clone()).collect_vec();
        for excerpt in versions {
            for other in &unaligned {
                excerpt.show_same_as(other);
            }
        }
    }
}

/// The lines of one file in which `run` differs from the clean bundle, and from the other example.
fn what_sets_apart<'a>(path: &'a str, run: &'a Run, other: &Run) -> Excerpt<'a> {
    let file = &run.files[path];
    let mut excerpt = Excerpt::of(path, file);
    match &file.clean_text {
        Some(clean_text) => excerpt.show_differences(clean_text),
        None if file.text.lines().count() <= LONGEST_WHOLE_FILE => excerpt.show_all(),
        None => {}
    }
    match other.counterpart_of(path, run) {
        Some(other_path) => excerpt.show_differences(&other.files[other_path].text),
        None if is_missed_in(other, file) => excerpt.show_if_nothing_else(),
        None => {}
    }
    excerpt
}

/// The good example's files that differ. Where only the registry or the command does, the file
/// that the finding is in.
fn paths_to_show_again<'a>(bad: &Run, good: &'a Run) -> Vec<&'a str> {
    let changed = good.paths_unlike_in(bad);
    if !changed.is_empty() || good.files.len() != bad.files.len() {
        return changed;
    }
    let paths = good.files.keys().map(String::as_str);
    paths
        .filter(|&path| Some(path) == bad.faulty_path())
        .collect()
}

/// Drops the files with nothing to show, and names those that only the other example has.
fn finish<'a>(mut excerpts: Vec<Excerpt<'a>>, run: &Run, other: &'a Run) -> Vec<Excerpt<'a>> {
    excerpts.retain(|excerpt| !excerpt.is_empty());
    for (path, file) in &other.files {
        if run.counterpart_of(path, other).is_none() && is_missed_in(run, file) {
            excerpts.push(Excerpt::of_absent_file(path));
        }
    }
    excerpts
}

/// Whether it is worth saying that `run` lacks this file. If it lacks the whole bundle, the list of
/// its versions says so.
fn is_missed_in(run: &Run, file: &File) -> bool {
    let version = file.version.as_ref();
    version.is_none_or(|version| run.versions.contains(version))
}
