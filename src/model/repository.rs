//! What an operator repository says of one package.

use crate::yaml::{File, Node};

/// A set of rules that is one catalog's policy, or one installer's limits.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// OperatorHub's rules for a listing
    Operatorhub,
    /// Those, and the policy of OpenShift's community repository
    Community,
    /// Those, and the policy of the certified repository
    Certified,
    /// As certified, with the marketplace's annotations
    Marketplace,
    /// The limits of OLM v1
    OlmV1,
    /// No profile, even inside a repository
    None,
}

impl std::fmt::Display for Profile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        clap::ValueEnum::to_possible_value(self)
            .map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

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

    pub fn uses_fbc(&self) -> bool {
        self.ci().is_some_and(|ci| ci.at("fbc.enabled").is_true())
    }

    pub fn profile(&self) -> Option<Profile> {
        match self
            .config()
            .map_or("", |config| config.get("organization").text())
        {
            "community-operators" => Some(Profile::Community),
            "certified-operators" => Some(Profile::Certified),
            "redhat-marketplace" => Some(Profile::Marketplace),
            "" if self.ci.is_none() => None,
            _ => Some(Profile::Operatorhub),
        }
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
