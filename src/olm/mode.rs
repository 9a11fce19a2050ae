//! OLM's install modes.

use std::fmt;

use serde::Serialize;

/// Which namespaces an install of an operator serves. The order is from narrowest to widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Mode {
    /// The one that it is installed in.
    #[serde(rename = "OwnNamespace")]
    Own,
    /// One other than its own.
    #[serde(rename = "SingleNamespace")]
    Single,
    /// Several, by name.
    #[serde(rename = "MultiNamespace")]
    Multi,
    /// The whole cluster.
    #[serde(rename = "AllNamespaces")]
    All,
}

impl Mode {
    pub const EVERY: [Self; 4] = [Self::Own, Self::Single, Self::Multi, Self::All];

    /// As a CSV writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Own => "OwnNamespace",
            Self::Single => "SingleNamespace",
            Self::Multi => "MultiNamespace",
            Self::All => "AllNamespaces",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::EVERY.into_iter().find(|mode| mode.name() == name)
    }

    /// The modes that a CSV in `namespace` must support when its OperatorGroup has these targets.
    pub fn required_by(namespace: &str, targets: &[&str]) -> &'static [Self] {
        let targets_own = targets.contains(&namespace);
        match targets {
            [] => &[Self::All],
            [_] if targets_own => &[Self::Own],
            [_] => &[Self::Single],
            _ if targets_own => &[Self::Multi, Self::Own],
            _ => &[Self::Multi],
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
