//! Some lines of one file, with enough keys around them to place them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use itertools::Itertools;
use similar::{DiffOp, DiffTag};

use super::gap::Gap;
use super::outline::{DOCUMENT_SEPARATOR, Depth, Outline};
use super::readable;
use super::run::File;
use crate::support::CSV;

/// A changed block, or the value of a shown key, is shown whole if it has no more lines than this.
const LONGEST_WHOLE_BLOCK: usize = 7;
/// Of a longer changed block, these show its key and its first item.
const LINES_OF_LONG_BLOCK: usize = 2;

#[derive(Clone)]
pub struct Excerpt<'a> {
    path: &'a str,
    /// What the heading says after the path.
    remark: &'static str,
    outline: Outline<'a>,
    /// The positions of the lines that matter.
    shown: BTreeSet<usize>,
    /// By the position of the line that each comes before.
    gaps: BTreeMap<usize, Gap>,
}

impl<'a> Excerpt<'a> {
    /// It shows no line yet.
    pub fn of(path: &'a str, file: &'a File) -> Self {
        let mut excerpt = Self::new(path, &file.text);
        if file.is_changed_since_commit {
            excerpt.remark = ", changed since the last commit";
        }
        excerpt
    }

    pub fn of_absent_file(path: &'a str) -> Self {
        Self {
            remark: " does not exist",
            ..Self::new(path, "")
        }
    }

    fn new(path: &'a str, text: &'a str) -> Self {
        Self {
            path,
            remark: "",
            outline: Outline::of(text),
            shown: BTreeSet::new(),
            gaps: BTreeMap::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_empty() && self.gaps.is_empty()
    }

    pub fn language(&self) -> &'static str {
        if self.is_go() { "go" } else { "yaml" }
    }

    fn is_go(&self) -> bool {
        self.path.ends_with(".go")
    }

    fn positions(&self) -> Range<usize> {
        0..self.outline.lines.len()
    }

    fn show(&mut self, position: usize) {
        self.shown.insert(position);
    }

    /// Shows the line that a finding points at. If it repeats an item, that is shown too.
    pub fn show_finding(&mut self, position: usize) {
        // A file that ends too early has its fault after the last line.
        if self.positions().contains(&position) {
            self.show(position);
            self.shown.extend(self.outline.twins(position));
        }
    }

    pub fn show_all(&mut self) {
        self.shown.extend(self.positions());
    }

    /// For a file that matters as a whole.
    pub fn show_if_nothing_else(&mut self) {
        if self.is_empty() {
            self.show_every_document();
        }
        if self.is_empty() {
            self.show_block(self.positions());
        }
    }

    fn show_every_document(&mut self) {
        for position in self.positions() {
            // A channel says little without its entries.
            let is_entries = self.outline.lines[position].starts_with("entries:");
            if is_entries || self.outline.is_naming_line(position) {
                self.show(position);
            }
        }
    }

    /// Shows the lines that another version of the file lacks, and notes those that only it has.
    pub fn show_differences(&mut self, other_text: &str) {
        let other_lines = other_text.lines().collect_vec();
        for change in diff(&other_lines, &self.outline.lines) {
            if change.tag() == DiffTag::Equal {
                continue;
            }
            let theirs = &other_lines[change.old_range()];
            let ours = &self.outline.lines[change.new_range()];
            if theirs.contains(&DOCUMENT_SEPARATOR) || ours.contains(&DOCUMENT_SEPARATOR) {
                // A document that is missing shows only beside those that are there.
                self.show_every_document();
            } else if ours.iter().all(|line| line.trim().is_empty()) {
                self.note_gap(change.new_range().start, theirs);
                continue;
            }
            self.show_block(change.new_range());
        }
    }

    fn show_block(&mut self, block: Range<usize>) {
        if block.len() <= LONGEST_WHOLE_BLOCK {
            self.shown.extend(block);
        } else {
            self.shown.extend(block.take(LINES_OF_LONG_BLOCK));
        }
    }

    fn note_gap(&mut self, position: usize, missing_lines: &[&str]) {
        // In a file that is shown whole, the reader sees what is missing.
        let is_whole = self.shown.len() == self.outline.lines.len();
        if is_whole || self.is_go() {
            return;
        }
        let Some(gap) = Gap::of(missing_lines) else {
            return;
        };
        match self.outline.lines[..position].last() {
            Some(previous) if gap.is_belied_by(previous) => self.show(position - 1),
            _ => {
                self.gaps.insert(position, gap);
            }
        }
    }

    /// Shows the lines that an excerpt of another version of the file shows, where they are kept.
    pub fn show_same_as(&mut self, other: &Excerpt) {
        for change in diff(&other.outline.lines, &self.outline.lines) {
            if change.tag() != DiffTag::Equal {
                continue;
            }
            for (theirs, ours) in std::iter::zip(change.old_range(), change.new_range()) {
                if other.shown.contains(&theirs) {
                    self.show(ours);
                }
            }
        }
    }

    /// A comment that names the file, and then the lines.
    pub fn render(&self) -> String {
        let comment_sign = if self.is_go() { "//" } else { "#" };
        let mut lines = vec![format!("{comment_sign} {}{}", self.path, self.remark)];
        let visible = self.visible();
        for position in self.positions() {
            lines.extend(self.gaps.get(&position).map(Gap::render));
            if !visible.contains(&position) {
                continue;
            }
            let line = self.outline.lines[position];
            lines.extend(readable::unfold(line));
            if let Some(first_hidden) = self.wholly_hidden_value(position, &visible) {
                let indent = " ".repeat(Depth::of(first_hidden).indent);
                lines.push(format!("{indent}{comment_sign} ..."));
            }
        }
        lines.extend(self.gaps.get(&self.positions().end).map(Gap::render));
        lines.join("\n").trim_end().to_owned()
    }

    /// The lines that matter, and those that place them.
    fn visible(&self) -> BTreeSet<usize> {
        let mut visible = self.shown.clone();
        for &position in &self.shown {
            let value = self.outline.descendants(position);
            if value.len() <= LONGEST_WHOLE_BLOCK {
                visible.extend(value);
            }
        }
        // The name of the CSV's file says what it is.
        if !self.path.ends_with(CSV) {
            visible.extend(self.naming_lines());
        }
        for position in visible.clone() {
            let depth = Depth::of(self.outline.lines[position]);
            visible.extend(self.outline.ancestors(position, depth));
        }
        for (&position, gap) in &self.gaps {
            visible.extend(self.outline.ancestors(position, gap.depth));
        }
        visible.extend(self.separators_between(&visible));
        visible
    }

    /// Those of the documents that have something to show.
    fn naming_lines(&self) -> Vec<usize> {
        let outline = &self.outline;
        let documents: BTreeSet<usize> = itertools::chain(&self.shown, self.gaps.keys())
            .map(|&position| outline.document_of(position))
            .collect();
        self.positions()
            .filter(|&position| outline.is_naming_line(position))
            .filter(|&position| documents.contains(&outline.document_of(position)))
            .collect()
    }

    /// One separator for each place where the visible lines go on to another document.
    fn separators_between(&self, visible: &BTreeSet<usize>) -> Vec<usize> {
        let lines = &self.outline.lines;
        let mut separators = Vec::new();
        for (&before, &after) in visible.iter().tuple_windows() {
            let last = (before..=after).rfind(|&position| lines[position] == DOCUMENT_SEPARATOR);
            separators.extend(last);
        }
        separators
    }

    /// The first line of a key's value, if none of it is visible. The key would look empty.
    fn wholly_hidden_value(&self, position: usize, visible: &BTreeSet<usize>) -> Option<&str> {
        let value = self.outline.descendants(position);
        let has_gap = self.gaps.range(value.start..=value.end).next().is_some();
        if value.is_empty() || has_gap || visible.range(value.clone()).next().is_some() {
            return None;
        }
        Some(self.outline.lines[value.start])
    }
}

fn diff(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    similar::capture_diff_slices(similar::Algorithm::Myers, old, new)
}
