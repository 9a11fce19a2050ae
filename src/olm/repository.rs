//! What an operator repository says of one package.

use crate::yaml::{File, Node};

/// The folder that holds a package's versions.
pub struct PackageFolder {
    pub source: String,
    pub name: String,
    pub ci: Option<File>,
    /// The repository's `config.yaml`.
    pub config: Option<File>,
    /// With `--since`: an empty file in the place of each version that is gone.
    pub removed: Vec<File>,
}

fn root(file: &Option<File>) -> Option<Node<'_>> {
    file.as_ref()
        .map(|file| file.documents().next().unwrap_or(Node::absent(file)))
}

impl PackageFolder {
    pub fn ci(&self) -> Option<Node<'_>> {
        root(&self.ci)
    }

    pub fn config(&self) -> Option<Node<'_>> {
        root(&self.config)
    }

    /// Which catalog the repository feeds, such as `community-operators`. Empty if it does not say.
    pub fn organization(&self) -> &str {
        self.config()
            .map_or("", |config| config.get("organization").text())
    }

    /// Whether a pipeline's files show that the folder is a package in an operator repository.
    pub fn is_in_repository(&self) -> bool {
        self.ci.is_some() || !self.organization().is_empty()
    }

    pub fn uses_fbc(&self) -> bool {
        self.ci().is_some_and(|ci| ci.at("fbc.enabled").is_true())
    }

    /// The pipeline's tests that `config.yaml` waives for this package. A pattern is anchored at the start only.
    pub fn waived_tests(&self) -> Vec<&str> {
        let matches = |pattern: Node| {
            regex::Regex::new(&format!("^(?:{})", pattern.text()))
                .is_ok_and(|pattern| pattern.is_match(&self.name))
        };
        let tests = self
            .config()
            .into_iter()
            .flat_map(|config| config.get("tests").items());
        let tests = tests.map(|test| (test.get("name").text(), test.get("ignore_operators")));
        let waived = tests
            .filter(|(name, patterns)| name.starts_with("check_") && patterns.items().any(matches));
        waived.map(|(name, _)| name).collect()
    }
}
