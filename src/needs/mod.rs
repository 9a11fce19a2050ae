//! What an operator needs and creates, gathered from its roles and its Go source.

mod go;
pub mod log;
pub mod marker;

use crate::kube::{Object, PolicyRule, Role};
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

#[derive(Clone)]
pub struct Place {
    file: Source,
    range: std::ops::Range<usize>,
}

impl Place {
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnedRule {
    pub verbs: Vec<String>,
    pub groups: Vec<String>,
    pub resources: Vec<String>,
    pub names: Vec<String>,
    pub urls: Vec<String>,
}

impl OwnedRule {
    pub fn view(&self) -> PolicyRule<'_> {
        let [verbs, groups, resources, names, urls] = [
            &self.verbs,
            &self.groups,
            &self.resources,
            &self.names,
            &self.urls,
        ]
        .map(|list| list.iter().map(String::as_str).collect());
        PolicyRule {
            verbs,
            groups,
            resources,
            names,
            urls,
            node: None,
        }
    }
}

impl From<&PolicyRule<'_>> for OwnedRule {
    fn from(rule: &PolicyRule) -> Self {
        let [verbs, groups, resources, names, urls] = [
            &rule.verbs,
            &rule.groups,
            &rule.resources,
            &rule.names,
            &rule.urls,
        ]
        .map(|list| list.iter().map(|item| item.to_string()).collect());
        Self {
            verbs,
            groups,
            resources,
            names,
            urls,
        }
    }
}

/// The strongest evidence comes first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// A controller watches this kind.
    Watch(String),
    Marker,
    Role,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Reach {
    /// Wherever the operator watches.
    Watched,
    /// One namespace: its own, unless this names a real one.
    Namespace(String),
    Cluster,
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
    pub fn gather(sources: &Sources) -> Self {
        let mut found = go::Program::parse(&sources.go).needs();
        for role in Object::all_in(&sources.manifests)
            .into_iter()
            .filter_map(Role::read)
        {
            let reach = if role.is_cluster {
                Reach::Watched
            } else {
                Reach::Namespace(role.object.namespace().text().into())
            };
            found.needs.extend(role.rules.iter().map(|rule| Need {
                rule: rule.into(),
                evidence: Evidence::Role,
                reach: reach.clone(),
                place: rule.node.unwrap_or(role.object.node).span().into(),
            }));
        }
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
        Object::all_in(&self.manifests)
            .into_iter()
            .filter_map(Role::read)
            .collect()
    }

    pub fn gather(sources: Sources) -> Self {
        Self {
            manifests: sources.manifests,
            ..go::Program::parse(&sources.go).creations()
        }
    }
}
