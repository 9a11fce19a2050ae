//! Something that the API server refuses in the schema of one field.

use crate::yaml::Node;

pub struct Flaw<'a> {
    /// It goes into a fingerprint, so it never changes.
    pub cause: &'static str,
    pub at: Node<'a>,
    /// The rest of a sentence that starts with the field.
    pub problem: String,
    pub cure: &'static str,
}

impl<'a> Flaw<'a> {
    pub fn new(
        cause: &'static str,
        at: Node<'a>,
        problem: impl Into<String>,
        cure: &'static str,
    ) -> Self {
        Self {
            cause,
            at,
            problem: problem.into(),
            cure,
        }
    }
}
