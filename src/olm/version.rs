//! Versions as people write them.

use semver::Version;

/// Reads a version from a folder's name, a tag or the like. Unlike strict semver, it may start with
/// `v`.
pub fn folder_version(name: &str) -> Option<Version> {
    name.strip_prefix('v').unwrap_or(name).parse().ok()
}
