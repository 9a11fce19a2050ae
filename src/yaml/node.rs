//! A cursor into a file's tree.

use std::sync::LazyLock;

use super::tree::{Content, Slot, Tree};
use super::{File, Kind, dialect};
use crate::text::Span;

/// A value, or the absence of one. An absent value reads as empty and points at its nearest parent.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub file: &'a File,
    tree: &'a Tree,
    slot: &'a Slot,
    /// Where the tree's text starts in the file's.
    base: u32,
    /// The span of its key; its own if it has none.
    key: (u32, u32),
    is_absent: bool,
}

impl<'a> Node<'a> {
    pub(super) fn root(file: &'a File, index: u32) -> Self {
        Self {
            tree: file.tree(),
            ..Self::absent(file)
        }
        .child(None, index)
    }

    /// An absent value that has nothing better to point at than the top of `file`.
    pub fn absent(file: &'a File) -> Self {
        static NOTHING: LazyLock<Tree> = LazyLock::new(Tree::default);
        Self {
            file,
            tree: &NOTHING,
            slot: &Slot::NOWHERE,
            base: 0,
            key: (0, 0),
            is_absent: true,
        }
    }

    fn child(self, key: Option<u32>, index: u32) -> Self {
        let (mut tree, mut base, mut slot) =
            (self.tree, self.base, &self.tree.slots[index as usize]);
        let key = &tree.slots[key.unwrap_or(index) as usize].span;
        let key = (base + key.start, base + key.end);
        if slot.content == Content::Grafted {
            let graft = &tree.grafts[slot.range.start as usize];
            (tree, base, slot) = (
                &graft.tree,
                base + graft.offset,
                &graft.tree.slots[graft.value as usize],
            );
        }
        Self {
            file: self.file,
            tree,
            slot,
            base,
            key,
            is_absent: false,
        }
    }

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

    pub fn existing(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    fn source(self) -> &'a str {
        &self.file.text()[self.base as usize..]
    }

    /// A scalar as it is written, whatever its type: an unquoted `4.10` keeps its zero.
    pub fn text(self) -> &'a str {
        if self.is_absent {
            ""
        } else {
            self.tree.scalar(self.slot, self.source())
        }
    }

    pub fn non_empty(self) -> Option<&'a str> {
        Some(self.text()).filter(|text| !text.is_empty())
    }

    pub fn is_true(self) -> bool {
        self.kind() == Kind::Bool && dialect::boolean(self.text()) == Some(true)
    }

    fn children(self, kind: Kind) -> &'a [u32] {
        if self.is_absent {
            &[]
        } else {
            self.tree.children_of(self.slot, kind)
        }
    }

    pub fn items(
        self,
    ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone + use<'a> {
        self.children(Kind::List)
            .iter()
            .map(move |&index| self.child(None, index))
    }

    pub fn texts(self) -> Vec<&'a str> {
        self.items().map(Self::text).collect()
    }

    /// A map's entries in order, repeated keys included.
    pub fn entries(self) -> impl DoubleEndedIterator<Item = (&'a str, Self)> + Clone + use<'a> {
        let source = self.source();
        let pairs = self.children(Kind::Map).as_chunks().0.iter();
        pairs.map(move |&[key, value]| {
            (
                self.tree.scalar(&self.tree.slots[key as usize], source),
                self.child(Some(key), value),
            )
        })
    }

    fn last_entry(self, name: &str, matches: impl Fn(&str) -> bool) -> Self {
        let is_wanted = |key: &Slot| {
            key.range.len() == name.len() && matches(self.tree.scalar(key, self.source()))
        };
        let found = self
            .children(Kind::Map)
            .as_chunks()
            .0
            .iter()
            .rfind(|[key, _]| is_wanted(&self.tree.slots[*key as usize]));
        found.map_or(
            Self {
                is_absent: true,
                ..self
            },
            |&[key, value]| self.child(Some(key), value),
        )
    }

    /// A field of an object. OLM decodes with Go's JSON library, which ignores the case of field names.
    pub fn get(self, field: &str) -> Self {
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
        self.file.span(
            (self.base + self.slot.span.start) as usize,
            (self.base + self.slot.span.end) as usize,
        )
    }

    /// A quick proof that two values are equal. Values that fail it may be equal all the same.
    pub fn is_written_as(self, other: Node) -> bool {
        let is_literal = |node: Node| node.exists() && !node.tree.has_aliases;
        is_literal(self)
            && is_literal(other)
            && (std::ptr::eq(self.slot, other.slot)
                || self.extent().text() == other.extent().text())
    }

    /// Whether both are the one value under the one key. Both must be of the same file.
    pub(super) fn is_same(self, other: Node) -> bool {
        self.exists()
            && other.exists()
            && std::ptr::eq(self.slot, other.slot)
            && self.base == other.base
            && self.key == other.key
    }

    pub fn key_span(self) -> Span<'a> {
        self.file.span(self.key.0 as usize, self.key.1 as usize)
    }

    /// Where a finding points: at a scalar itself, and at the key of anything else.
    pub fn span(self) -> Span<'a> {
        match self.kind() {
            Kind::Null | Kind::List | Kind::Map => self.key_span(),
            _ => self.extent(),
        }
    }
}

impl<'a> From<Node<'a>> for Span<'a> {
    fn from(node: Node<'a>) -> Self {
        node.span()
    }
}
