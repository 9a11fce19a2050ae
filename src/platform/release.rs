//! Releases of Kubernetes and OpenShift.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(pub u32, pub u32);

impl Release {
    /// The newest Kubernetes that the resource table knows. Removals after it are only planned.
    pub const NEWEST_KUBERNETES: Self = Self(1, 37);
    pub const NEWEST_OPENSHIFT: Self = Self(4, 22);
    /// The oldest OpenShift release whose catalog is still built.
    pub const OLDEST_CATALOG: Self = Self(4, 12);

    /// Reads `1.25`, `v1.25.3` and the like, and drops the patch.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().trim_start_matches('v').split(['.', '-', '+']);
        Some(Self(
            parts.next()?.parse().ok()?,
            parts.next()?.parse().ok()?,
        ))
    }

    /// Reads `4.12` or `v4.12`, and nothing longer.
    pub fn parse_minor(text: &str) -> Option<Self> {
        Self::parse(text).filter(|_| text.matches(['.', '-', '+']).count() == 1)
    }

    /// The Kubernetes that this release of OpenShift carries. OpenShift 5.0 follows 4.22.
    pub fn kubernetes(self) -> Self {
        match self {
            Self(..4, _) => Self(1, 11),
            Self(4, minor @ ..3) => Self(1, minor + 12),
            Self(4, minor) => Self(1, minor.saturating_add(13)),
            Self(_, minor) => Self(1, minor.saturating_add(36)),
        }
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}
