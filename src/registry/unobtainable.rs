//! The errors that are an answer, as opposed to an outage.

use std::fmt;

/// Why something cannot be had from a registry, where asking again would not help.
///
/// Callers find it in an [`anyhow::Error`] and may take it for a fact about the image, or for a
/// reason to skip a check. So an outage must never be reported as one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unobtainable {
    Missing,
    Unauthorized,
    NotAllowed,
    Offline,
}

impl Unobtainable {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Missing => "the registry does not have it (not found)",
            Self::Unauthorized => {
                "the registry refused access (unauthorized); \
                 log in with `docker login` or `podman login`"
            }
            Self::NotAllowed => "its registry is not among those that the config allows",
            Self::Offline => "it is not in the cache, and --offline forbids a request",
        }
    }

    /// The cause of `error`, if it is of this type.
    pub fn cause_of(error: &anyhow::Error) -> Option<Self> {
        error.downcast_ref().copied()
    }
}

impl fmt::Display for Unobtainable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.reason())
    }
}

impl std::error::Error for Unobtainable {}
