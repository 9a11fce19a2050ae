//! A parsed text, as flat lists.
//!
//! Nodes refer to each other by index and to the text by range, so a tree takes a handful of
//! allocations however many nodes it has.

mod parameters;

use std::ops::Range;
use std::sync::Arc;

use super::Problem;

/// The type of a value, as OLM's decoder sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    List,
    Map,
}

impl Kind {
    /// The kind as part of a fingerprint. Unlike [`Self::describe`], it can never be reworded.
    pub fn key(self) -> &'static str {
        match self {
            Self::Null => "empty",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List => "a list",
            Self::Map => "a map",
        }
    }

    /// The kind as a message names it.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Null => "empty",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::List => "a list",
            Self::Map => "a map",
        }
    }
}

/// What a slot's `range` is a range of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// The parsed text: the scalar's value is spelt there exactly.
    Text,
    /// [`Tree::unescaped`].
    Unescaped,
    /// [`Tree::children`].
    Children,
    /// [`Tree::grafts`], of which it covers one.
    Grafted,
}

/// One node, as it is stored. Rules see it through a [`Node`](super::Node).
pub struct Slot {
    pub kind: Kind,
    /// Where the node is written in the text.
    pub span: Range<u32>,
    pub content: Content,
    /// Where its value is kept; see [`Content`].
    pub range: Range<u32>,
    /// It is a collection that is written in `[ ]` or `{ }`.
    pub is_flow: bool,
}

impl Slot {
    /// What an absent value points at when it has no parent.
    pub const NOWHERE: Self = Self {
        kind: Kind::Null,
        span: 0..0,
        content: Content::Text,
        range: 0..0,
        is_flow: false,
    };
}

/// A map's value that lies in a tree of its own, which other files may share.
pub struct Graft {
    pub tree: Arc<Tree>,
    /// Where that tree's text starts in this one's.
    pub offset: u32,
    /// The value's slot in that tree.
    pub value: u32,
}

/// A key that one map has twice.
#[derive(Clone)]
pub struct Repeat {
    /// The span of the earlier key, whose value the decoder drops.
    pub lost: Range<usize>,
    /// The span of the later key.
    pub kept: Range<usize>,
    /// Both values are written the same way.
    pub is_same_value: bool,
}

/// The documents of one text. It does not hold that text, so reading a scalar needs both.
#[derive(Default)]
pub struct Tree {
    /// Every node. A collection comes after all of its children.
    pub slots: Vec<Slot>,
    /// Indexes of slots. Keys and values alternate in a map. An alias repeats its anchor's index.
    pub children: Vec<u32>,
    /// The values of the scalars that are quoted, folded or otherwise unlike their source.
    pub unescaped: String,
    /// The slot of each document's root.
    pub documents: Vec<u32>,
    pub grafts: Vec<Graft>,
    /// How many collections deep the last document is.
    pub depth: usize,
    pub repeats: Vec<Repeat>,
    pub has_aliases: bool,
    /// What ended the reading. The documents before it are kept.
    pub problem: Option<Problem>,
}

/// A stored range, as one that can index.
pub fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// A range as it is stored, in half the space. The limits keep every text well under 4 GiB.
pub fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

impl Tree {
    pub fn slot(&self, index: u32) -> &Slot {
        &self.slots[index as usize]
    }

    /// The slot of the value, if the tree is one map with one entry.
    pub fn only_value(&self) -> Option<u32> {
        let [root] = self.documents[..] else {
            return None;
        };
        let [_key, value] = self.children_of(self.slot(root), Kind::Map) else {
            return None;
        };
        Some(*value)
    }

    /// The value of a scalar. A null or a collection reads as empty.
    #[inline]
    pub fn scalar<'a>(&'a self, slot: &Slot, text: &'a str) -> &'a str {
        if slot.kind == Kind::Null {
            return "";
        }
        match slot.content {
            Content::Text => &text[widen(&slot.range)],
            Content::Unescaped => &self.unescaped[widen(&slot.range)],
            Content::Children | Content::Grafted => "",
        }
    }

    /// The children of a list or a map. A slot that is not of the wanted kind has none.
    #[inline]
    pub fn children_of(&self, slot: &Slot, kind: Kind) -> &[u32] {
        if slot.kind == kind {
            &self.children[widen(&slot.range)]
        } else {
            &[]
        }
    }
}
