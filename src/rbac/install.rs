//! Where an operator is installed, and what it is pointed at.

use crate::olm::Mode;
use crate::operator::Watch;
use crate::platform::Platform;

/// The user picks the target namespaces, so these stand for them in messages.
const FIRST_TARGET: &str = "<target namespace>";
const SECOND_TARGET: &str = "<second target namespace>";

/// Where a grant holds, or where a request is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope<'a> {
    Cluster,
    Namespace(&'a str),
}

impl<'a> Scope<'a> {
    /// Whether a grant at this scope holds at `other`.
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

/// The choices that whoever installs an operator makes.
#[derive(Clone)]
pub struct Install<'a> {
    pub platform: Platform,
    /// `None` where there are no install modes.
    pub mode: Option<Mode>,
    /// Where the operator runs.
    pub namespace: &'a str,
    /// The namespaces that the OperatorGroup targets. Empty for all namespaces.
    pub targets: Vec<&'a str>,
}

impl<'a> Install<'a> {
    /// Stands for whichever namespace the user picks, which may be the one that a binding's
    /// subject names.
    pub const ANY_NAMESPACE: &'static str = "<install namespace>";

    pub fn new(platform: Platform, mode: Option<Mode>, namespace: &'a str) -> Self {
        let targets = match mode {
            None | Some(Mode::Own) => vec![namespace],
            Some(Mode::Single) => vec![FIRST_TARGET],
            Some(Mode::Multi) => vec![FIRST_TARGET, SECOND_TARGET],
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

    /// The namespace that the operator runs in.
    pub fn home(&self) -> Scope<'a> {
        Scope::Namespace(self.namespace)
    }

    /// Where an operator with this setting lists and watches, when it runs in the namespace `home`.
    /// `None` when the manifests do not show the setting's value.
    pub fn watched(&self, watch: Watch<'a>, home: &'a str) -> Option<Vec<Scope<'a>>> {
        match watch {
            Watch::Hidden => None,
            Watch::Empty | Watch::Absent => Some(vec![Scope::Cluster]),
            Watch::Targets => Some(self.target_scopes()),
            Watch::OwnNamespace => Some(vec![Scope::Namespace(home)]),
            Watch::Fixed(names) => {
                let names = names.split(',').map(str::trim);
                Some(names.map(Scope::Namespace).collect())
            }
        }
    }

    fn target_scopes(&self) -> Vec<Scope<'a>> {
        if self.is_for_all_namespaces() {
            return vec![Scope::Cluster];
        }
        self.targets.iter().copied().map(Scope::Namespace).collect()
    }
}
