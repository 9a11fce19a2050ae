//! The three answers to a question about access.

use super::{Grant, Scope};

/// There is no way to make a `bool` of this here, so that nobody takes "unknown" for a yes or a no.
#[derive(Clone, Copy)]
#[must_use]
pub enum Answer<'s, 'a> {
    Allowed(&'s Grant<'a>),
    Denied,
    /// No known rule allows it, and this role may.
    Unknown(UnknownRole<'a>),
}

/// A role of the cluster's that an account is bound to, and whose rules are not known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct UnknownRole<'a> {
    pub name: &'a str,
    /// How far the binding reaches. A RoleBinding grants nothing outside its namespace.
    pub scope: Scope<'a>,
}

impl Answer<'_, '_> {
    /// The answer to "may any of them?". It stops at the first that is allowed.
    pub fn any(answers: impl IntoIterator<Item = Self>) -> Self {
        let mut best = Self::Denied;
        for answer in answers {
            match answer {
                Self::Allowed(_) => return answer,
                Self::Unknown(_) => best = answer,
                Self::Denied => {}
            }
        }
        best
    }

    /// The answer to "may it do all of these?". With no questions, nothing is granted.
    pub fn all(answers: impl IntoIterator<Item = Self>) -> Self {
        let weakest = answers.into_iter().min_by_key(|answer| match answer {
            Self::Denied => 0,
            Self::Unknown(_) => 1,
            Self::Allowed(_) => 2,
        });
        weakest.unwrap_or(Self::Denied)
    }
}

impl std::fmt::Display for UnknownRole<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "the account is bound to the role `{}`, whose rules olmscan does not know",
            self.name
        )
    }
}
