//! Versions as people write them.

use semver::Version;

pub fn folder_version(name: &str) -> Option<Version> {
    name.strip_prefix('v').unwrap_or(name).parse().ok()
}
