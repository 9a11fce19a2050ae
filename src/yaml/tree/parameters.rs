//! Fills a template's `${NAME}` parameters into a tree, within a limit.
//!
//! A large value that is used many times makes a small file huge. The uses may be in many strings,
//! in one string, or in a string that many aliases repeat, and all of them are counted.

use super::{Content, Kind, Tree, narrow, widen};
use crate::limits;
use crate::yaml::Problem;

/// What every parameter starts with.
const SIGIL: char = '$';

/// The parameters add more than [`limits::EXPANSION_BYTES`] to the text.
struct OverLimit;

/// Fills in strings, and keeps count of what that adds to them.
struct Filler<F> {
    replace: F,
    added_bytes: u64,
}

impl<F: Fn(&str) -> Option<String>> Filler<F> {
    /// Fills in a string that occurs `uses` times in the documents.
    fn fill(&mut self, written: &str, uses: u64) -> Result<String, OverLimit> {
        let mut filled = String::new();
        for piece in split_before_sigils(written) {
            let replacement = (self.replace)(piece);
            let value = replacement.as_deref().unwrap_or(piece);
            self.added_bytes += uses * value.len().saturating_sub(piece.len()) as u64;
            if self.added_bytes > limits::EXPANSION_BYTES {
                return Err(OverLimit);
            }
            filled.push_str(value);
        }
        Ok(filled)
    }
}

/// Splits `a${B}c${D}` into `a`, `${B}c` and `${D}`.
fn split_before_sigils(text: &str) -> impl Iterator<Item = &str> {
    let ends = text.match_indices(SIGIL).map(|(offset, _)| offset);
    let mut start = 0;
    ends.chain([text.len()]).map(move |end| {
        let piece = &text[start..end];
        start = end;
        piece
    })
}

impl Tree {
    /// Gives other values to the strings that hold a `$`. The tree may have no grafts.
    ///
    /// `replace` is asked about one piece of a string at a time, from one `$` up to the next, so
    /// that no string is built far past the limit. It answers `None` to leave a piece as it is.
    /// Past the limit nothing is filled in, and the tree has a problem that says so.
    pub fn with_scalars(mut self, text: &str, replace: impl Fn(&str) -> Option<String>) -> Self {
        let mut filler = Filler {
            replace,
            added_bytes: 0,
        };
        let mut filled = Vec::new();
        for (index, uses) in self.uses_of_slots().into_iter().enumerate() {
            let slot = &self.slots[index];
            let written = self.scalar(slot, text);
            if uses == 0 || slot.kind != Kind::String || !written.contains(SIGIL) {
                continue;
            }
            match filler.fill(written, uses) {
                Ok(value) => filled.push((index, value)),
                Err(OverLimit) => {
                    self.problem = Some(over_limit(slot.span.start as usize));
                    return self;
                }
            }
        }
        for (index, value) in filled {
            self.set_scalar(index, &value);
        }
        self
    }

    /// How often each slot occurs in the documents once their aliases are expanded. The slots of a
    /// document that could not be read occur in none.
    fn uses_of_slots(&self) -> Vec<u64> {
        let mut uses = vec![0; self.slots.len()];
        for &root in &self.documents {
            uses[root as usize] += 1;
        }
        // Going backwards meets every collection that holds a slot before the slot itself.
        for (parent, slot) in self.slots.iter().enumerate().rev() {
            if slot.content == Content::Children {
                for &child in &self.children[widen(&slot.range)] {
                    uses[child as usize] += uses[parent];
                }
            }
        }
        uses
    }

    fn set_scalar(&mut self, index: usize, value: &str) {
        let start = self.unescaped.len();
        self.unescaped.push_str(value);
        let slot = &mut self.slots[index];
        slot.content = Content::Unescaped;
        slot.range = narrow(start..self.unescaped.len());
    }
}

fn over_limit(offset: usize) -> Problem {
    let mebibytes = limits::EXPANSION_BYTES / limits::MIB;
    let cause = format!("template parameters expand past the limit of {mebibytes} MiB");
    Problem::new(offset, cause)
}
