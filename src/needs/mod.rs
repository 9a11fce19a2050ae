//! What an operator needs and creates, gathered from its roles and its Go source.

mod compare;
mod go;
pub mod log;
pub mod marker;
mod owned_rule;
pub mod roles;

pub use compare::{Comparer, Shortfall, Standing};
pub use owned_rule::OwnedRule;

use crate::kube::{Binding, Object, Role};
use crate::rbac::Request;
use crate::text::{Source, Span};
use crate::yaml::File;

/// The files behind `--needs` or `--creates`.
#[derive(Default)]
pub struct Sources {
    pub manifests: Vec<File>,
    pub go: Vec<GoFile>,
}

pub struct GoFile {
    pub file: Source,
    /// The import path of its package, where a go.mod gives one.
    pub package: String,
    /// Outside the given path, and read only for the types and constants that it declares.
    pub is_library: bool,
}

/// Where a need shows: a piece of source, or a request.
#[derive(Clone)]
pub struct Place {
    file: Source,
    range: std::ops::Range<usize>,
}

impl Place {
    /// A request has no file, so its own words stand for one.
    pub fn of_request(seen_in: &str, request: &Request) -> Self {
        let words = format!("{} {}", request.verb, request.qualified_resource());
        Self {
            file: Source::new(seen_in.to_owned(), words.as_bytes()),
            range: 0..words.len(),
        }
    }

    pub fn span(&self) -> Span<'_> {
        self.file.span(self.range.start, self.range.end)
    }
}

impl From<Span<'_>> for Place {
    fn from(span: Span) -> Self {
        Self {
            file: span.source.clone(),
            range: span.start..span.end,
        }
    }
}

/// The strongest evidence comes first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// The API server has refused the request.
    Denial,
    /// A controller watches this kind.
    Watch(String),
    Marker,
    Role,
}

/// Where a need must be granted.
#[derive(Clone, PartialEq, Eq)]
pub enum Reach {
    /// Wherever the operator watches.
    Watched,
    /// One namespace: its own, unless this names a real one.
    Namespace(String),
    Cluster,
    /// Just where a request was seen to be made.
    Observed(Observed),
}

#[derive(Clone, PartialEq, Eq)]
pub enum Observed {
    Cluster,
    OwnNamespace,
    Namespace(String),
    /// The evidence does not say which namespace, so a grant in any one meets the need.
    SomeNamespace,
}

pub struct Need {
    pub rule: OwnedRule,
    pub evidence: Evidence,
    pub reach: Reach,
    pub place: Place,
}

/// A marker that yields no rule, and why.
pub struct LostMarker {
    pub place: Place,
    pub problem: String,
    pub cure: &'static str,
}

#[derive(Default)]
pub struct Needs {
    pub needs: Vec<Need>,
    pub lost_markers: Vec<LostMarker>,
    pub unresolved_watches: usize,
}

impl Needs {
    /// Whether nothing was found that a rule could speak of.
    pub fn is_empty(&self) -> bool {
        self.needs.is_empty() && self.lost_markers.is_empty() && self.unresolved_watches == 0
    }

    pub fn gather(sources: &Sources) -> Self {
        let mut found = go::Program::parse(&sources.go).needs();
        found.needs.extend(roles::needs_in(&sources.manifests));
        found
            .needs
            .sort_by(|left, right| left.evidence.cmp(&right.evidence));
        found
    }
}

/// A `PolicyRule` literal in Go source.
pub struct Literal {
    pub rule: OwnedRule,
    /// Whether it lands in a ClusterRole, when the source shows which kind of role it is for.
    pub is_cluster: Option<bool>,
    pub place: Place,
}

#[derive(Default)]
pub struct Creations {
    pub manifests: Vec<File>,
    pub literals: Vec<Literal>,
    pub unresolved_literals: usize,
}

impl Creations {
    pub fn roles(&self) -> Vec<Role<'_>> {
        roles::roles_in(&self.manifests)
    }

    pub fn bindings(&self) -> Vec<Binding<'_>> {
        Object::all_in(&self.manifests)
            .into_iter()
            .filter_map(Binding::read)
            .collect()
    }

    pub fn gather(sources: Sources) -> Self {
        Self {
            manifests: sources.manifests,
            ..go::Program::parse(&sources.go).creations()
        }
    }
}
