//! Releases of Kubernetes and OpenShift.

use std::fmt;

/// A major and a minor version, such as Kubernetes 1.25 or OpenShift 4.12.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(pub u32, pub u32);

/// What ends a number in a version such as `1.25.3-rc.1+build`.
const SEPARATORS: [char; 3] = ['.', '-', '+'];

/// From 4.3 on, OpenShift 4.N carries Kubernetes 1.(N + 13). The table in the static tests of
/// operator-pipelines has this, and the two releases before.
const OPENSHIFT_4_OFFSET: u32 = 13;

/// This assumes that OpenShift 5.0 follows 4.22, and so carries Kubernetes 1.36.
const OPENSHIFT_5_OFFSET: u32 = 36;

impl Release {
    /// The newest Kubernetes that the resource table knows. Removals after it are only planned.
    pub const NEWEST_KUBERNETES: Self = Self(1, 37);
    pub const FIRST_OPENSHIFT_4: Self = Self(4, 1);
    /// The newest OpenShift that the resource table knows.
    pub const NEWEST_OPENSHIFT: Self = Self(4, 22);
    /// The oldest OpenShift release for which the community repository keeps a catalog.
    pub const OLDEST_CATALOG: Self = Self(4, 12);

    /// Reads `1.25`, `v1.25.3` and the like, and drops the patch.
    pub fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.trim().trim_start_matches('v').split(SEPARATORS);
        let major = numbers.next()?.parse().ok()?;
        let minor = numbers.next()?.parse().ok()?;
        Some(Self(major, minor))
    }

    /// Reads `4.12` or `v4.12`, and nothing longer.
    pub fn parse_minor(text: &str) -> Option<Self> {
        if text.matches(SEPARATORS).count() != 1 {
            return None;
        }
        Self::parse(text)
    }

    /// Every known release of OpenShift since 4.1, oldest first.
    pub fn every_openshift() -> impl Iterator<Item = Self> {
        let minors = Self::FIRST_OPENSHIFT_4.minor()..=Self::NEWEST_OPENSHIFT.minor();
        minors.map(|minor| Self(4, minor)).chain([Self(5, 0)])
    }

    /// The Kubernetes that this release of OpenShift carries.
    pub fn kubernetes(self) -> Self {
        match self {
            // OpenShift 3 ended with 3.11, on Kubernetes 1.11.
            Self(..4, _) => Self(1, 11),
            // No OpenShift carried Kubernetes 1.15, so the releases before 4.3 are one behind.
            Self(4, minor @ ..3) => Self(1, minor + OPENSHIFT_4_OFFSET - 1),
            Self(4, minor) => Self(1, minor.saturating_add(OPENSHIFT_4_OFFSET)),
            Self(_, minor) => Self(1, minor.saturating_add(OPENSHIFT_5_OFFSET)),
        }
    }

    fn minor(self) -> u32 {
        let Self(_, minor) = self;
        minor
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(major, minor) = self;
        write!(f, "{major}.{minor}")
    }
}
