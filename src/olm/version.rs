//! Versions as people write them.

use semver::{Prerelease, Version};

/// Reads a version from a folder's name, a tag or the like. Unlike strict semver, it may start with
/// `v`.
pub fn folder_version(name: &str) -> Option<Version> {
    name.strip_prefix('v').unwrap_or(name).parse().ok()
}

/// What OLM orders a package's bundles by. A release sorts after the bare version, as in
/// `Bundle.Compare` of operator-registry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank<'a> {
    pub version: &'a Option<Version>,
    pub release: &'a Option<Prerelease>,
}
