//! What a validator finds wrong with a document.

use crate::yaml::Node;

/// Tells one fault from the others that a rule can find in the same place.
///
/// It goes into a fingerprint, which baselines store. So a name and the order of its values never
/// change, however the message is reworded.
#[derive(Clone, Debug)]
pub struct Cause {
    pub name: &'static str,
    /// Text from the document, such as a channel's name.
    pub values: Vec<String>,
}

impl Cause {
    /// A cause that needs no values.
    pub fn new(name: &'static str) -> Self {
        Self::of(name, &[])
    }

    /// A cause that can arise several times in one place, told apart by `values`.
    pub fn of(name: &'static str, values: &[&str]) -> Self {
        let values = values.iter().map(|value| value.to_string()).collect();
        Self { name, values }
    }
}

/// One thing that is wrong with a document. A rule turns it into a finding.
pub struct Fault<'a> {
    pub cause: Cause,
    pub at: Node<'a>,
    /// What is wrong, in words for the user.
    pub problem: String,
    /// What to change.
    pub cure: String,
}

impl<'a> Fault<'a> {
    pub fn new(
        cause: Cause,
        at: Node<'a>,
        problem: impl Into<String>,
        cure: impl Into<String>,
    ) -> Self {
        Self {
            cause,
            at,
            problem: problem.into(),
            cure: cure.into(),
        }
    }
}
