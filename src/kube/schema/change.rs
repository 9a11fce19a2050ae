//! One difference between two schemas of a CRD's version.

use std::fmt;

use crate::yaml::Node;

/// A kind of change. The worst comes first. OLM v1 stops an upgrade at any of them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    /// A field has another type.
    Retyped,
    /// A field has become required, and has no default.
    Required,
    /// An enum has lost a value.
    ValueRemoved,
    /// An enum, a bound, a pattern or a format is new, or a bound is tighter.
    Tightened,
    /// A field has become required, and only the new schema has a default for it.
    RequiredWithDefault,
    FieldRemoved,
    /// It may allow less, as another pattern may, or allows less of what is seldom stored.
    Doubtful,
    /// A default is added, changed or dropped.
    Default,
    /// Any other difference but a description, a new field, a new value or a looser bound. No stored
    /// object can fail by it.
    Other,
}

impl Break {
    pub const ALL: [Self; 9] = [
        Self::Retyped,
        Self::Required,
        Self::ValueRemoved,
        Self::Tightened,
        Self::RequiredWithDefault,
        Self::FieldRemoved,
        Self::Doubtful,
        Self::Default,
        Self::Other,
    ];

    /// Baselines store this, so it never changes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Retyped => "retyped",
            Self::Required => "required",
            Self::ValueRemoved => "value-removed",
            Self::Tightened => "tightened",
            Self::RequiredWithDefault => "required-with-default",
            Self::FieldRemoved => "field-removed",
            Self::Doubtful => "doubtful",
            Self::Default => "default",
            Self::Other => "other",
        }
    }
}

/// One change to one field.
pub struct Change<'a> {
    pub kind: Break,
    /// Such as `spec.ports[].name`. It is empty for the object as a whole.
    pub path: String,
    /// What happened to the field, as the rest of a sentence.
    pub what: String,
    /// Where the old schema shows it.
    pub old: Node<'a>,
    /// Where the new schema shows it.
    pub new: Node<'a>,
}

impl Change<'_> {
    /// Whether it is in the part of an object that the operator writes, and users do not.
    pub fn is_in_status(&self) -> bool {
        self.path.split(['.', '[']).next() == Some("status")
    }
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = if self.path.is_empty() {
            "."
        } else {
            &self.path
        };
        write!(f, "`{path}` {}", self.what)
    }
}
