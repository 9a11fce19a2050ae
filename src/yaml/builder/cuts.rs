//! Parses a text some of whose map entries have trees already.
//!
//! Each such entry is *cut*: the parser is shown only its `key:`. Where the parser then reports a
//! key with no value, the entry's own tree is *grafted* in.

use std::ops::Range;
use std::sync::Arc;

use super::aliases::Size;
use super::offsets::{Offsets, Piece};
use super::{Builder, Finished, NO_ANCHOR};
use crate::yaml::tree::{Content, Graft, Repeat, Tree, widen};
use crate::yaml::{Problem, dialect};

// Starting capacities, which only save reallocation. They are guesses at a typical entry.
const MOST_LINES_RESERVED: usize = 256;
const PENDING_RESERVED: usize = 32;
const OPEN_RESERVED: usize = 8;

/// An entry of a block map that has been parsed already.
pub struct Cut {
    /// From its key to the end of its last line.
    pub range: Range<usize>,
    pub key_length: usize,
    /// It is the next entry of the same map as the cut before it, so the parser need not see even
    /// its key.
    pub follows_cut: bool,
    pub entry: ParsedEntry,
}

/// An entry by itself, as a map with one key.
#[derive(Clone)]
pub struct ParsedEntry {
    tree: Arc<Tree>,
    /// The slot of its value. It is found once, since an entry is grafted into many files.
    value: u32,
}

impl ParsedEntry {
    /// `None` unless the tree is one map with one entry.
    pub fn new(tree: Tree) -> Option<Self> {
        let value = tree.only_value()?;
        let tree = Arc::new(tree);
        Some(Self { tree, value })
    }
}

impl Cut {
    fn key_span(&self) -> Range<usize> {
        self.range.start..self.range.start + self.key_length
    }

    /// Turns a range of the entry's own text into a range of the text that it was cut from.
    fn shift(&self, inner: &Range<usize>) -> Range<usize> {
        self.range.start + inner.start..self.range.start + inner.end
    }
}

/// What the parser is given in place of a text with cuts.
struct Shortened {
    input: String,
    pieces: Vec<Piece>,
}

impl Shortened {
    fn new(text: &str, column: usize, cuts: &[Cut]) -> Self {
        let removed: usize = cuts
            .iter()
            .map(|cut| cut.range.len().saturating_sub(cut.key_length + ":\n".len()))
            .sum();
        // The last cut may gain a line feed that the text lacks.
        let mut input = String::with_capacity(column + text.len() + 1 - removed);
        let mut pieces = Vec::with_capacity(cuts.len() + 1);

        // The text starts at a key, so its first line needs the indentation that the others have.
        input.extend(std::iter::repeat_n(' ', column));
        pieces.push(Piece {
            start_in_input: column,
            start_in_text: 0,
        });
        let mut resume_at = 0;
        for cut in cuts {
            if cut.follows_cut {
                // Nothing is kept between the two cuts, so the piece that starts there is empty.
                pieces.pop();
            } else {
                let colon = cut.key_span().end;
                input.push_str(&text[resume_at..=colon]);
                input.push('\n');
            }
            resume_at = cut.range.end;
            pieces.push(Piece {
                start_in_input: input.len(),
                start_in_text: resume_at,
            });
        }
        input.push_str(&text[resume_at..]);
        Self { input, pieces }
    }
}

impl Builder<'_> {
    /// Parses `text`, which starts at `column`, without parsing `cuts` again. Gives `None` unless
    /// the tree is sure to equal that of [`Builder::parse`].
    pub fn with_cuts(text: &str, column: usize, mut cuts: Vec<Cut>) -> Option<Tree> {
        let shortened = Shortened::new(text, column, &cuts);
        cuts.reverse();
        let mut builder = Builder {
            text,
            has_tabs: memchr::memchr(b'\t', shortened.input.as_bytes()).is_some(),
            cuts,
            ..Builder::default()
        };
        builder.reserve_for(&shortened.input);
        builder
            .read(&shortened.input, Offsets(&shortened.pieces))
            .ok()?;
        // A cut that the parser never met was no entry: it lay inside a quoted string, say.
        // An anchor may be used from another entry, whose tree cannot refer to this one.
        if !builder.cuts.is_empty() || !builder.anchors.is_empty() {
            return None;
        }
        Some(builder.tree)
    }

    fn reserve_for(&mut self, input: &str) {
        let lines = memchr::memchr_iter(b'\n', input.as_bytes()).count();
        // A line or a cut is about one key and one value. One more pair allows for the root.
        let nodes = 2 * (lines.min(MOST_LINES_RESERVED) + self.cuts.len() + 1);
        self.tree.slots.reserve(nodes);
        self.tree.children.reserve(nodes);
        self.tree.grafts.reserve_exact(self.cuts.len());
        self.pending.reserve(PENDING_RESERVED);
        self.open.reserve(OPEN_RESERVED);
    }

    /// Whether the last node was the key of the next cut, in a block map.
    pub(super) fn is_at_cut(&self) -> bool {
        if let Some(cut) = self.cuts.last()
            && let Some(parent) = self.open.last()
            && let Some(&key) = self.pending.last()
        {
            return !parent.is_flow
                && parent.awaits_value(self.pending.len())
                && widen(&self.tree.slot(key).span) == cut.key_span();
        }
        false
    }

    /// Adds the value of the cut that the parser is at, and then the cuts that directly follow it.
    pub(super) fn graft_adjacent_cuts(&mut self) -> Result<(), Problem> {
        if let Some(cut) = self.cuts.pop() {
            self.graft_value(cut)?;
        }
        while let Some(cut) = self.cuts.pop_if(|cut| cut.follows_cut) {
            self.attach_key(cut.key_span());
            self.graft_value(cut)?;
        }
        Ok(())
    }

    /// Adds a key that the parser was not shown.
    fn attach_key(&mut self, span: Range<usize>) {
        let length = span.len();
        let kind = dialect::plain_kind(&self.text[span.clone()]);
        let slot = self.push_slot(kind, span.clone(), Content::Text, span);
        self.attach(Finished::scalar(slot, length), NO_ANCHOR);
    }

    fn graft_value(&mut self, cut: Cut) -> Result<(), Problem> {
        let ParsedEntry { tree, value } = &cut.entry;
        // The entry's tree counts the map around the value, which is not grafted.
        let depth = tree.depth - 1;
        self.check_depth(depth, cut.range.start)?;

        let repeats = tree.repeats.iter().map(|repeat| Repeat {
            lost: cut.shift(&repeat.lost),
            kept: cut.shift(&repeat.kept),
            is_same_value: repeat.is_same_value,
        });
        self.tree.repeats.extend(repeats);

        let original = tree.slot(*value);
        let span = cut.shift(&widen(&original.span));
        self.last_end = span.end;
        let graft = self.tree.grafts.len();
        let slot = self.push_slot(original.kind, span, Content::Grafted, graft..graft + 1);
        self.tree.grafts.push(Graft {
            offset: cut.range.start as u32,
            value: *value,
            tree: cut.entry.tree,
        });
        let node = Finished {
            slot,
            // Sizes matter only to aliases, and a text with an anchor is parsed again without cuts.
            size: Size::default(),
            depth,
        };
        self.attach(node, NO_ANCHOR);
        Ok(())
    }
}
