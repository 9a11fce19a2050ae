//! What could not be read.

use std::fmt::Display;

use serde::Serialize;

use crate::text::inert;

/// Something that could not be read, and so was not checked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// The target or bundle.
    pub source: String,
    /// The cause.
    pub message: String,
}

impl Failure {
    pub(crate) fn new(source: impl Display, cause: impl Display) -> Self {
        let source = source.to_string();
        let mut message = format!("{cause:#}");
        // A cause that starts with `SOURCE:LINE` would name the file twice.
        if let Some(rest) = message.strip_prefix(&format!("{source}:"))
            && rest.starts_with(|c: char| c.is_ascii_digit())
        {
            message = format!("line {rest}");
        }
        Self { source, message }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&inert(&format!(
            "could not check {}: {}",
            self.source, self.message
        )))
    }
}

impl std::error::Error for Failure {}
