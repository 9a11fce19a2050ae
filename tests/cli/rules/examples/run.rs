//! A case that has been run: its files, and what olmscan said of them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::readable;
use crate::support::cases::{
    BUNDLE_IMAGE, BUNDLE_IMAGE_VERSION, Case, Prepared, Step, bundle_folder,
};
use crate::support::{BUNDLE_FILES, fixture_file};

pub struct Run {
    pub case: Case,
    /// Those of the bundles that the case builds, in the order that it does.
    pub versions: Vec<String>,
    /// By path.
    pub files: BTreeMap<String, File>,
    /// The rule's.
    pub findings: Vec<Finding>,
    /// How many errors other rules give.
    pub other_errors: usize,
    /// How many warnings other rules give.
    pub other_warnings: usize,
    /// How many things the rule could not judge.
    pub skips: u64,
}

pub struct File {
    /// With its long values shortened.
    pub text: String,
    /// The version of the bundle that the file is a standard part of.
    pub version: Option<String>,
    /// Its text in the clean bundle, if it is there.
    pub clean_text: Option<String>,
    /// The case commits its files, and changes this one afterwards.
    pub is_changed_since_commit: bool,
}

pub struct Finding {
    pub severity: String,
    pub message: String,
    /// Its own location first, and then the related ones.
    pub places: Vec<Place>,
}

pub struct Place {
    pub path: String,
    /// Counted from 0. `None` where the file as a whole is meant.
    pub line: Option<usize>,
}

impl Run {
    /// Fails when the case does not go as it says.
    pub fn of(rule: &str, case: Case) -> Result<Self, String> {
        let prepared = case.try_prepare()?;
        let output = prepared.check();
        if let Some(mismatch) = case.mismatch(rule, &output) {
            return Err(format!("{rule}: {}: {mismatch}", case.title));
        }

        let mut findings = Vec::new();
        let mut other_errors = 0;
        let mut other_warnings = 0;
        for finding in output.findings() {
            if finding["rule"] == rule {
                findings.push(Finding::read(&finding, &prepared));
            } else if finding["severity"] == "error" {
                other_errors += 1;
            } else if finding["severity"] == "warning" {
                other_warnings += 1;
            }
        }
        let versions = versions(&case);
        Ok(Self {
            files: read_files(&case, &versions, &prepared),
            versions,
            findings,
            other_errors,
            other_warnings,
            skips: count_skips(&output.json(), rule),
            case,
        })
    }

    /// The path that the first finding points at.
    pub fn faulty_path(&self) -> Option<&str> {
        let place = self.findings.first()?.places.first()?;
        Some(&place.path)
    }

    /// The paths of the files that another run lacks, or has with another text.
    pub fn paths_unlike_in(&self, other: &Run) -> Vec<&str> {
        let mut paths = Vec::new();
        for (path, file) in &self.files {
            let theirs = other.files.get(path);
            if theirs.is_none_or(|theirs| theirs.text != file.text) {
                paths.push(path.as_str());
            }
        }
        paths
    }

    /// What stands for another run's file in this one: the file at the same path, else one with the
    /// same text that the other run lacks, which has moved.
    pub fn counterpart_of(&self, path: &str, other: &Run) -> Option<&str> {
        if let Some((same_path, _)) = self.files.get_key_value(path) {
            return Some(same_path);
        }
        let text = &other.files[path].text;
        let (moved_path, _) = self
            .files
            .iter()
            .find(|&(path, file)| file.text == *text && !other.files.contains_key(path))?;
        Some(moved_path)
    }
}

fn versions(case: &Case) -> Vec<String> {
    let mut versions = Vec::new();
    for step in &case.steps {
        if let Step::AddBundle { version, .. } = step
            && !versions.contains(version)
        {
            versions.push(version.clone());
        }
    }
    versions
}

fn read_files(case: &Case, versions: &[String], prepared: &Prepared) -> BTreeMap<String, File> {
    let mut files = BTreeMap::new();
    for version in versions {
        for name in BUNDLE_FILES {
            let file = File {
                text: String::new(),
                version: Some(version.clone()),
                clean_text: Some(fixture_file(case.fixture(), name, version)),
                is_changed_since_commit: false,
            };
            files.insert(format!("{}/{name}", bundle_folder(version)), file);
        }
    }
    for step in &case.steps {
        if let Step::Write { path, .. } = step {
            files.entry(path.clone()).or_insert(File {
                text: String::new(),
                version: None,
                clean_text: None,
                is_changed_since_commit: false,
            });
        }
    }

    files.retain(|path, _| prepared.sandbox.path(path).exists());
    let changed = changed_since_commit(case);
    for (path, file) in &mut files {
        file.text = readable::shorten_values(&prepared.sandbox.read(path));
        file.is_changed_since_commit = changed.contains(path.as_str());
    }
    files
}

fn changed_since_commit(case: &Case) -> BTreeSet<&str> {
    let mut changed = BTreeSet::new();
    for step in case.steps.iter().rev() {
        match step {
            Step::Commit => return changed,
            Step::Write { path, .. } | Step::Edit { path, .. } => {
                changed.insert(path.as_str());
            }
            Step::AddBundle { .. } | Step::Delete { .. } => {}
        }
    }
    // The case has no commit.
    BTreeSet::new()
}

fn count_skips(report: &Value, rule: &str) -> u64 {
    let skipped = report["skipped"].as_array().unwrap();
    skipped
        .iter()
        .filter(|skip| skip["rule"] == rule)
        .map(|skip| skip["count"].as_u64().unwrap())
        .sum()
}

impl Finding {
    fn read(finding: &Value, prepared: &Prepared) -> Self {
        let mut places = vec![Place::read(&finding["location"], prepared)];
        for related in finding["related"].as_array().unwrap() {
            places.push(Place::read(related, prepared));
        }
        let mut message = readable::shorten_values(finding["message"].as_str().unwrap());
        // The registry's port differs from run to run.
        if let Some(registry) = &prepared.registry {
            message = message.replace(&registry.host, "registry.example");
        }
        Self {
            severity: finding["severity"].as_str().unwrap().to_owned(),
            message,
            places,
        }
    }
}

impl Place {
    fn read(location: &Value, prepared: &Prepared) -> Self {
        let path = location["path"].as_str().unwrap();
        let mut path = path.trim_start_matches("./").to_owned();
        // A file in the bundle's image is shown from the folder that the image was made of.
        if let Some(registry) = &prepared.registry {
            let image = format!("{}/{BUNDLE_IMAGE}", registry.host);
            path = path.replace(&image, &bundle_folder(BUNDLE_IMAGE_VERSION));
        }
        let is_top_of_file = location["line"] == 1 && location["column"] == 1;
        let line = if is_top_of_file {
            None
        } else {
            Some(location["line"].as_u64().unwrap() as usize - 1)
        };
        Self { path, line }
    }
}
