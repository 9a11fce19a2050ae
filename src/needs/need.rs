//! One thing that an operator must be allowed to do, with the evidence for it.

use std::ops::Range;

use super::OwnedRule;
use crate::rbac::Request;
use crate::text::{Source, Span};

/// Where a need shows: a piece of source, or a request.
#[derive(Clone)]
pub struct Place {
    file: Source,
    range: Range<usize>,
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

#[derive(Clone)]
pub struct Need {
    pub rule: OwnedRule,
    pub evidence: Evidence,
    pub reach: Reach,
    pub place: Place,
}
