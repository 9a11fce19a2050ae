//! Where an operator is installed, and what it is pointed at.

use crate::olm::Mode;
use crate::operator::Watch;
use crate::platform::Platform;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope<'a> {
    Cluster,
    Namespace(&'a str),
}

impl<'a> Scope<'a> {
    pub fn includes(self, other: Scope) -> bool {
        self == Self::Cluster || self == other
    }

    /// As [`Self::includes`], where `None` stands for any one namespace.
    pub fn reaches(self, wanted: Option<Scope>) -> bool {
        wanted.is_none_or(|wanted| self.includes(wanted))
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
    pub platform: Platform,
    /// `None` where there are no install modes.
    pub mode: Option<Mode>,
    pub namespace: &'a str,
    /// Empty for all namespaces.
    pub targets: Vec<&'a str>,
}

impl<'a> Install<'a> {
    /// Stands for whichever namespace the user picks. A binding's subject in any fixed namespace may be in it.
    pub const ANY_NAMESPACE: &'static str = "<install namespace>";

    pub fn new(platform: Platform, mode: Option<Mode>, namespace: &'a str) -> Self {
        let targets = match mode {
            None | Some(Mode::Own) => vec![namespace],
            Some(Mode::Single) => vec!["<target namespace>"],
            Some(Mode::Multi) => vec!["<target namespace>", "<second target namespace>"],
            Some(Mode::All) => Vec::new(),
        };
        Self {
            platform,
            mode,
            namespace,
            targets,
        }
    }

    pub fn is_for_all_namespaces(&self) -> bool {
        self.targets.is_empty()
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
