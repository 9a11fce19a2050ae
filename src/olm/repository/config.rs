//! `config.yaml`, which holds the settings of a whole operator repository.

use regex::Regex;

use crate::yaml::{File, Node};

/// What the names of the pipeline's static tests start with. Its other tests can be waived too.
const STATIC_TEST_PREFIX: &str = "check_";

/// The fields of a `config.yaml`.
#[derive(Clone, Copy)]
pub struct RepositoryConfig<'a> {
    root: Node<'a>,
}

impl<'a> RepositoryConfig<'a> {
    pub(super) fn new(file: &'a File) -> Self {
        Self { root: file.root() }
    }

    pub fn is_readable(self) -> bool {
        self.root.file.problem().is_none()
    }

    pub fn organization(self) -> &'a str {
        self.root.get("organization").text()
    }

    /// The list of prefixes that the image of a catalog's bundle may start with.
    pub fn allowed_bundle_registries(self) -> Node<'a> {
        self.root.get("allowed_bundle_registries")
    }

    /// The names of the static tests that the pipeline does not hold `package` to.
    pub fn tests_waived_for(self, package: &str) -> Vec<&'a str> {
        let mut waived = Vec::new();
        for test in self.root.get("tests").items() {
            let name = test.get("name").text();
            let mut patterns = test.get("ignore_operators").items();
            if name.starts_with(STATIC_TEST_PREFIX)
                && patterns.any(|pattern| matches_start(pattern.text(), package))
            {
                waived.push(name);
            }
        }
        waived
    }
}

/// The pipeline uses Python's `re.match`, which anchors a pattern at the start only. A malformed
/// pattern waives nothing.
fn matches_start(pattern: &str, text: &str) -> bool {
    Regex::new(&format!("^(?:{pattern})")).is_ok_and(|regex| regex.is_match(text))
}
