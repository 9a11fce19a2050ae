//! OLM's install modes.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Mode {
    #[serde(rename = "OwnNamespace")]
    Own,
    #[serde(rename = "SingleNamespace")]
    Single,
    #[serde(rename = "MultiNamespace")]
    Multi,
    #[serde(rename = "AllNamespaces")]
    All,
}

impl Mode {
    pub const EVERY: [Self; 4] = [Self::Own, Self::Single, Self::Multi, Self::All];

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

    /// The modes that an OperatorGroup with these targets requires of a CSV installed in `namespace`.
    pub fn required_by(namespace: &str, targets: &[&str]) -> &'static [Self] {
        match (targets.len(), targets.contains(&namespace)) {
            (0, _) => &[Self::All],
            (1, true) => &[Self::Own],
            (1, false) => &[Self::Single],
            (_, false) => &[Self::Multi],
            (_, true) => &[Self::Multi, Self::Own],
        }
    }
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
