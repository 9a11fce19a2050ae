//! A range of a text, and its line and column.

use super::source::Lines;
use super::{Source, rendered};

#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub source: &'a Source,
    pub start: usize,
    pub end: usize,
}

/// Both count from 1. The column is in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl<'a> Span<'a> {
    pub fn text(&self) -> &'a str {
        &self.source.text()[self.start..self.end]
    }

    /// Where the user finds it, in the file that the source's path names.
    pub fn position(&self) -> Position {
        let line = match &self.source.lines {
            Lines::Within(line) => {
                return Position {
                    line: *line,
                    column: 1,
                };
            }
            Lines::After(count) => count + self.line_in_text(),
            Lines::RenderedFrom(template) => rendered::template_line(*self, template.text()),
        };
        let lead = &self.source.text()[self.line_start()..self.start];
        Position {
            line,
            column: lead.chars().count() + 1,
        }
    }

    /// The number of the line that it starts on, from 1, within the text itself.
    pub fn line_in_text(&self) -> usize {
        self.source.line_at(self.start).number
    }

    /// The offset of the line that it starts on.
    pub fn line_start(&self) -> usize {
        self.source.line_at(self.start).start
    }

    /// The whole line that it starts on.
    pub fn line_text(&self) -> &'a str {
        let rest = &self.source.text()[self.line_start()..];
        rest.lines().next().unwrap_or("")
    }
}
