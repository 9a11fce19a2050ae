//! A parsed text, as flat lists of slots.

use std::ops::Range;
use std::sync::Arc;

use super::Problem;
use crate::limits;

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
    Text,
    Unescaped,
    Children,
    Grafted,
}

pub struct Slot {
    pub kind: Kind,
    pub span: Range<u32>,
    pub content: Content,
    pub range: Range<u32>,
    pub is_flow: bool,
}

impl Slot {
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
    pub value: u32,
}

/// A key that one map has twice.
#[derive(Clone)]
pub struct Repeat {
    pub lost: Range<usize>,
    pub kept: Range<usize>,
    pub is_same_value: bool,
}

#[derive(Default)]
pub struct Tree {
    pub slots: Vec<Slot>,
    /// Keys and values alternate in a map. An alias repeats its anchor's index.
    pub children: Vec<u32>,
    pub unescaped: String,
    pub documents: Vec<u32>,
    pub grafts: Vec<Graft>,
    pub depth: usize,
    pub repeats: Vec<Repeat>,
    pub has_aliases: bool,
    /// What ended the reading. The documents before it are kept.
    pub problem: Option<Problem>,
}

pub fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

pub fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

impl Tree {
    /// Gives other values to the strings that `replace` answers for. The tree may have no grafts.
    pub fn with_scalars(mut self, text: &str, replace: impl Fn(&str) -> Option<String>) -> Self {
        for at in 0..self.slots.len() {
            let slot = &self.slots[at];
            let Some(value) = Some(self.scalar(slot, text))
                .filter(|_| slot.kind == Kind::String)
                .and_then(&replace)
            else {
                continue;
            };
            let range = self.unescaped.len()..self.unescaped.len() + value.len();
            if range.end as u64 > limits::FILE_BYTES {
                self.problem = Some(Problem::new(
                    slot.span.start as usize,
                    limits::too_large("the expanded text", limits::FILE_BYTES),
                ));
                break;
            }
            (self.slots[at].range, self.slots[at].content) = (narrow(range), Content::Unescaped);
            self.unescaped += &value;
        }
        self
    }

    /// The value, if the tree is one map with one entry.
    pub fn only_value(&self) -> Option<u32> {
        let [root] = self.documents[..] else {
            return None;
        };
        let [_, value] = self.children_of(&self.slots[root as usize], Kind::Map) else {
            return None;
        };
        Some(*value)
    }

    pub fn scalar<'a>(&'a self, slot: &Slot, text: &'a str) -> &'a str {
        match slot.content {
            Content::Text if slot.kind != Kind::Null => &text[widen(&slot.range)],
            Content::Unescaped if slot.kind != Kind::Null => &self.unescaped[widen(&slot.range)],
            _ => "",
        }
    }

    pub fn children_of(&self, slot: &Slot, kind: Kind) -> &[u32] {
        if slot.kind == kind {
            &self.children[widen(&slot.range)]
        } else {
            &[]
        }
    }
}
