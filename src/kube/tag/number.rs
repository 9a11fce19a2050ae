//! Finds the version numbers within a tag.

use std::cmp::Ordering;
use std::ops::Range;

/// Two or more numbers with dots between them, such as the `1.02` of `v1.02-ubi9`.
///
/// One number alone does not count: it is as likely a build, a date or part of a commit.
pub struct DottedNumber {
    pub parts: Vec<u64>,
    /// Where it is written in the tag.
    pub range: Range<usize>,
}

impl DottedNumber {
    /// Those of one tag, from left to right.
    pub fn all_in(tag: &str) -> impl Iterator<Item = Self> {
        let mut offset = 0;
        let runs = tag.split_inclusive(|c: char| !c.is_ascii_digit() && c != '.');
        runs.filter_map(move |run| {
            let number = Self::read(run, offset);
            offset += run.len();
            number
        })
    }

    /// `run` is digits and dots, and then the character that ends them. It starts at `offset`.
    fn read(run: &str, offset: usize) -> Option<Self> {
        let start = run.find(|c: char| c.is_ascii_digit())?;
        let text = run[start..].trim_end_matches(|c: char| !c.is_ascii_digit());
        if !text.contains('.') {
            return None;
        }
        let mut parts = Vec::new();
        for part in text.split('.') {
            parts.push(part.parse().ok()?);
        }
        Some(Self {
            parts,
            range: offset + start..offset + start + text.len(),
        })
    }

    /// Compares only the parts that both have, so `1.40` equals `1.40.1`.
    pub fn compare(&self, other: &[u64]) -> Ordering {
        let shared = self.parts.len().min(other.len());
        self.parts[..shared].cmp(&other[..shared])
    }
}
