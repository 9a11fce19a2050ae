//! A cursor into a file's tree.

use std::ops::Range;
use std::sync::LazyLock;

use super::tree::{Content, Slot, Tree};
use super::{File, Kind, dialect};
use crate::text::Span;

/// A value, or the absence of one. An absent value reads as empty and points at its nearest parent.
///
/// So a path can be followed to its end with no check on the way, and a finding about a field that
/// is missing still has a place.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub file: &'a File,
    /// The file's own tree, or one that is grafted into it.
    tree: &'a Tree,
    /// For an absent value, that of its nearest parent.
    slot: &'a Slot,
    /// Where the tree's text starts in the file's.
    tree_offset: u32,
    /// Where its key is written; where the value itself is, if it has no key.
    key: FileRange,
    is_absent: bool,
}

/// A range of a file's text. Unlike a [`Range`], it is `Copy`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct FileRange {
    start: u32,
    end: u32,
}

impl<'a> Node<'a> {
    /// The root of the document whose slot has this index.
    pub(super) fn root(file: &'a File, index: u32) -> Self {
        let top = Self {
            tree: file.tree(),
            ..Self::absent(file)
        };
        top.item_at(index)
    }

    /// An absent value that has nothing better to point at than the top of `file`.
    pub fn absent(file: &'a File) -> Self {
        static EMPTY_TREE: LazyLock<Tree> = LazyLock::new(Tree::default);
        Self {
            file,
            tree: &EMPTY_TREE,
            slot: &Slot::NOWHERE,
            tree_offset: 0,
            key: FileRange { start: 0, end: 0 },
            is_absent: true,
        }
    }

    /// The node in a slot of this tree, for a value that has no key.
    fn item_at(self, index: u32) -> Self {
        self.value_at(index, index)
    }

    /// The node for a map's value, from the indexes of two slots of this tree.
    #[inline]
    fn value_at(self, key_index: u32, value_index: u32) -> Self {
        let mut node = Self {
            slot: self.tree.slot(value_index),
            key: self.in_file(&self.tree.slot(key_index).span),
            is_absent: false,
            ..self
        };
        if node.slot.content == Content::Grafted {
            let graft = &self.tree.grafts[node.slot.range.start as usize];
            node.tree = &graft.tree;
            node.tree_offset += graft.offset;
            node.slot = graft.tree.slot(graft.value);
        }
        node
    }

    /// Where a range of this tree's text lies in the file's.
    fn in_file(self, range: &Range<u32>) -> FileRange {
        FileRange {
            start: self.tree_offset + range.start,
            end: self.tree_offset + range.end,
        }
    }

    fn span_of(self, range: FileRange) -> Span<'a> {
        self.file.span(range.start as usize, range.end as usize)
    }

    /// An absent value is null.
    pub fn kind(self) -> Kind {
        if self.is_absent {
            Kind::Null
        } else {
            self.slot.kind
        }
    }

    /// Present and not null.
    pub fn exists(self) -> bool {
        self.kind() != Kind::Null
    }

    /// Itself, if it [exists](Self::exists).
    pub fn existing(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    /// The text that this tree's ranges are ranges of.
    fn tree_text(self) -> &'a str {
        &self.file.text()[self.tree_offset as usize..]
    }

    /// A scalar as it is written, whatever its type: an unquoted `4.10` keeps its zero.
    pub fn text(self) -> &'a str {
        if self.is_absent {
            ""
        } else {
            self.tree.scalar(self.slot, self.tree_text())
        }
    }

    /// Its [text](Self::text), if it has any.
    pub fn non_empty(self) -> Option<&'a str> {
        match self.text() {
            "" => None,
            text => Some(text),
        }
    }

    /// Whether it is the boolean true, in any spelling. The string `"true"` is not.
    pub fn is_true(self) -> bool {
        self.kind() == Kind::Bool && dialect::boolean(self.text()) == Some(true)
    }

    /// Whether it exists, and its text is none of `choices`.
    pub fn is_other_than(self, choices: &[&str]) -> bool {
        self.exists() && !choices.contains(&self.text())
    }

    /// The indexes of its children's slots. It has none unless it is of this kind.
    fn children(self, kind: Kind) -> &'a [u32] {
        if self.is_absent {
            &[]
        } else {
            self.tree.children_of(self.slot, kind)
        }
    }

    /// The indexes of the slots of each key and its value.
    fn pairs(self) -> &'a [[u32; 2]] {
        let (pairs, _none_left_over) = self.children(Kind::Map).as_chunks();
        pairs
    }

    /// A list's items. Anything else has none.
    pub fn items(
        self,
    ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone + use<'a> {
        self.children(Kind::List)
            .iter()
            .map(move |&index| self.item_at(index))
    }

    /// The text of each of a list's items.
    pub fn texts(self) -> Vec<&'a str> {
        self.items().map(Self::text).collect()
    }

    /// A map's entries in order, repeated keys included.
    pub fn entries(self) -> impl DoubleEndedIterator<Item = (&'a str, Self)> + Clone + use<'a> {
        let text = self.tree_text();
        self.pairs().iter().map(move |&[key, value]| {
            let name = self.tree.scalar(self.tree.slot(key), text);
            (name, self.value_at(key, value))
        })
    }

    /// The value of the last key that is as long as `name`, and that `is_match` accepts. Of a
    /// repeated key, the decoder keeps the last.
    fn last_entry(self, name: &str, is_match: impl Fn(&str) -> bool) -> Self {
        for &[key, value] in self.pairs().iter().rev() {
            let key_slot = self.tree.slot(key);
            // Most keys differ in length, which is known without a look at the text.
            if key_slot.range.len() == name.len()
                && is_match(self.tree.scalar(key_slot, self.tree_text()))
            {
                return self.value_at(key, value);
            }
        }
        Self {
            is_absent: true,
            ..self
        }
    }

    /// A field of an object. OLM decodes with Go's JSON library, which ignores the case of field
    /// names.
    pub fn get(self, field: &str) -> Self {
        // The exact spelling is the usual one, and is quicker to compare.
        self.last_entry(field, |key| key == field || key.eq_ignore_ascii_case(field))
    }

    /// A nested field, as in `spec.install.spec`.
    pub fn at(self, path: &str) -> Self {
        path.split('.').fold(self, Self::get)
    }

    /// An entry of a map of data, such as labels, where case counts.
    pub fn entry(self, name: &str) -> Self {
        self.last_entry(name, |key| key == name)
    }

    /// A number that JSON cannot spell, such as `0x1F`, becomes a string.
    pub fn to_json(self) -> serde_json::Value {
        match self.kind() {
            Kind::Null => serde_json::Value::Null,
            Kind::Bool => self.is_true().into(),
            Kind::Number => {
                serde_json::from_str(self.text()).unwrap_or_else(|_| self.text().into())
            }
            Kind::String => self.text().into(),
            Kind::List => self.items().map(Self::to_json).collect(),
            Kind::Map => self
                .entries()
                .map(|(key, value)| (key, value.to_json()))
                .collect(),
        }
    }

    /// Whether it is written in `[ ]` or `{ }`.
    pub fn is_flow(self) -> bool {
        self.exists() && self.slot.is_flow
    }

    /// The whole text of the value.
    pub fn extent(self) -> Span<'a> {
        self.span_of(self.in_file(&self.slot.span))
    }

    /// A quick proof that two values are equal. Values that fail it may be equal all the same.
    pub fn is_written_as(self, other: Node) -> bool {
        if !self.is_written_in_full() || !other.is_written_in_full() {
            return false;
        }
        // Files that share a grafted tree share its slots, which spares comparing the text.
        std::ptr::eq(self.slot, other.slot) || self.extent().text() == other.extent().text()
    }

    /// The same for two values if they are one, as in the parts that a package's files share. It
    /// means nothing once their files are dropped.
    pub fn address(self) -> usize {
        std::ptr::from_ref(self.slot).addr()
    }

    /// An alias stands for text that lies elsewhere, so two that are spelt alike may differ.
    fn is_written_in_full(self) -> bool {
        self.exists() && !self.tree.has_aliases
    }

    /// Whether both are the one value under the one key. Both must be of the same file.
    pub(super) fn is_same(self, other: Node) -> bool {
        self.exists()
            && other.exists()
            && std::ptr::eq(self.slot, other.slot)
            && self.tree_offset == other.tree_offset
            && self.key == other.key
    }

    /// Where its key is written. An item of a list has none, and gives its own extent.
    pub fn key_span(self) -> Span<'a> {
        self.span_of(self.key)
    }

    /// Where a finding points: at a scalar itself, and at the key of anything else.
    pub fn span(self) -> Span<'a> {
        match self.kind() {
            Kind::Null | Kind::List | Kind::Map => self.key_span(),
            Kind::Bool | Kind::Number | Kind::String => self.extent(),
        }
    }
}

impl<'a> From<Node<'a>> for Span<'a> {
    fn from(node: Node<'a>) -> Self {
        node.span()
    }
}
