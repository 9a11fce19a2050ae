//! The nesting of a file's lines, as its indentation shows it.
//!
//! An example may be broken YAML, or Go, so no parser is used.

use std::ops::Range;

pub const DOCUMENT_SEPARATOR: &str = "---";

/// How the unindented lines start that say what a document is. A catalog template has `Schema`.
const NAMING_STARTS: [&str; 5] = ["kind:", "metadata: {", "schema:", "Schema:", "name:"];

/// How deep a line is nested. Fields are compared in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth {
    pub indent: usize,
    /// YAML lets a list's dashes stand right under its key, and they are within it all the same.
    pub is_item: bool,
}

impl Depth {
    pub fn of(line: &str) -> Self {
        let content = line.trim_start();
        Self {
            indent: line.len() - content.len(),
            is_item: content.starts_with("- "),
        }
    }
}

/// A file's lines. A position is an index into them.
#[derive(Clone)]
pub struct Outline<'a> {
    pub lines: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        Self {
            lines: text.lines().collect(),
        }
    }

    /// The lines that enclose a line of this depth at this position, the innermost first.
    pub fn ancestors(&self, position: usize, mut depth: Depth) -> Vec<usize> {
        let mut ancestors = Vec::new();
        for (earlier, line) in self.lines[..position].iter().enumerate().rev() {
            if *line == DOCUMENT_SEPARATOR {
                break;
            }
            if !line.trim().is_empty() && Depth::of(line) < depth {
                depth = Depth::of(line);
                ancestors.push(earlier);
            }
        }
        ancestors
    }

    fn parent(&self, position: usize) -> Option<usize> {
        let depth = Depth::of(self.lines[position]);
        self.ancestors(position, depth).first().copied()
    }

    /// The lines that the one at `position` encloses.
    pub fn descendants(&self, position: usize) -> Range<usize> {
        let depth = Depth::of(self.lines[position]);
        let start = position + 1;
        let following = self.lines[start..].iter();
        let count = following.take_while(|line| Depth::of(line) > depth).count();
        start..start + count
    }

    /// The one-line items of the same list that have the same first field as the one at `position`.
    pub fn twins(&self, position: usize) -> Vec<usize> {
        let line = self.lines[position];
        if !line.trim_start().starts_with("- {") {
            return Vec::new();
        }
        let Some(parent) = self.parent(position) else {
            return Vec::new();
        };
        self.descendants(parent)
            .filter(|&other| before_comma(self.lines[other]) == before_comma(line))
            .collect()
    }

    /// Whether a line tells what its document is, or what that is called.
    pub fn is_naming_line(&self, position: usize) -> bool {
        let line = self.lines[position];
        match self.parent(position) {
            Some(parent) => self.lines[parent] == "metadata:" && line.starts_with("  name:"),
            None => NAMING_STARTS.iter().any(|start| line.starts_with(start)),
        }
    }

    /// The index of the document that a line is in.
    pub fn document_of(&self, position: usize) -> usize {
        let earlier = self.lines[..position].iter();
        earlier.filter(|&&line| line == DOCUMENT_SEPARATOR).count()
    }
}

fn before_comma(line: &str) -> &str {
    line.split_once(',').map_or(line, |(start, _rest)| start)
}
