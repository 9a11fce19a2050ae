//! A place in a file, kept after the file has left memory.

use serde::Serialize;

use crate::text::{Position, Span};

/// How many bytes of a line are kept before the marked part. A catalog may be one line of
/// megabytes.
const MARGIN: usize = 160;

/// A place in a file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The file, spelt from the target as it was given.
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    #[serde(skip)]
    pub(crate) excerpt: Excerpt,
}

/// The source line, cut down around the marked part.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub text: Box<str>,
    marked: std::ops::Range<usize>,
}

impl From<Span<'_>> for Location {
    fn from(span: Span) -> Self {
        let Position { line, column } = span.position();
        Self {
            path: span.source.path.clone(),
            line,
            column,
            excerpt: Excerpt::around(span),
        }
    }
}

impl Excerpt {
    fn around(span: Span) -> Self {
        let text = span.source.text();
        let earliest = span.start.saturating_sub(MARGIN).max(span.line_start());
        let start = text.ceil_char_boundary(earliest);
        let latest = text.floor_char_boundary(span.start + 2 * MARGIN);
        let end = match text[span.start..latest].find(['\r', '\n']) {
            Some(line_end) => span.start + line_end,
            None => latest,
        };
        Self {
            text: text[start..end].into(),
            marked: span.start - start..span.end.min(end) - start,
        }
    }

    pub fn before(&self) -> &str {
        &self.text[..self.marked.start]
    }

    pub fn inside(&self) -> &str {
        &self.text[self.marked.clone()]
    }

    pub fn after(&self) -> &str {
        &self.text[self.marked.end..]
    }
}
