//! Where an operator is installed, and what it is pointed at.

use crate::olm::Mode;
use crate::operator::Watch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope<'a> {
    Cluster,
    Namespace(&'a str),
}

impl<'a> Scope<'a> {
    pub fn includes(self, other: Scope) -> bool {
        self == Self::Cluster || self == other
    }

    pub fn namespace(self) -> Option<&'a str> {
        match self {
            Self::Cluster => None,
            Self::Namespace(name) => Some(name),
        }
    }
}

#[derive(Clone)]
pub struct Install<'a> {
    /// `None` where there are no install modes.
    pub mode: Option<Mode>,
    pub namespace: &'a str,
    /// Empty for all namespaces.
    pub targets: Vec<&'a str>,
}

impl<'a> Install<'a> {
    /// Stands for whichever namespace the user picks. A binding's subject in any fixed namespace may be in it.
    pub const ANY_NAMESPACE: &'static str = "<install namespace>";

    pub fn new(mode: Option<Mode>, namespace: &'a str) -> Self {
        let targets = match mode {
            None | Some(Mode::Own) => vec![namespace],
            Some(Mode::Single) => vec!["<target namespace>"],
            Some(Mode::Multi) => vec!["<target namespace>", "<second target namespace>"],
            Some(Mode::All) => Vec::new(),
        };
        Self {
            mode,
            namespace,
            targets,
        }
    }

    pub fn home(&self) -> Scope<'a> {
        Scope::Namespace(self.namespace)
    }

    /// Where an operator with this setting lists and watches; `None` when the setting cannot be seen.
    pub fn watched(&self, watch: Watch<'a>, home: &'a str) -> Option<Vec<Scope<'a>>> {
        Some(match watch {
            Watch::Targets if !self.targets.is_empty() => self
                .targets
                .iter()
                .map(|name| Scope::Namespace(name))
                .collect(),
            Watch::Targets | Watch::Empty | Watch::Absent => vec![Scope::Cluster],
            Watch::OwnNamespace => vec![Scope::Namespace(home)],
            Watch::Fixed(names) => names
                .split(',')
                .map(|name| Scope::Namespace(name.trim()))
                .collect(),
            Watch::Hidden => return None,
        })
    }
}
