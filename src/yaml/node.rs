//! A cursor into a file's tree.

use super::tree::widen;
use super::{File, Kind, Span, dialect};

const NOWHERE: u32 = u32::MAX;

/// A value, or the absence of one. An absent value reads as empty and points at its nearest parent.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub file: &'a File,
    index: u32,
    key: Option<u32>,
    is_absent: bool,
}

impl<'a> Node<'a> {
    pub(super) fn root(file: &'a File, index: u32) -> Self {
        Self { file, index, key: None, is_absent: false }
    }

    /// An absent value that has nothing better to point at than the top of `file`.
    pub fn absent(file: &'a File) -> Self {
        Self { file, index: NOWHERE, key: None, is_absent: true }
    }

    pub fn kind(self) -> Kind {
        if self.is_absent { Kind::Null } else { self.file.tree().slots[self.index as usize].kind }
    }

    /// Present and not null.
    pub fn exists(self) -> bool {
        self.kind() != Kind::Null
    }

    pub fn existing(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    /// A scalar as it is written, whatever its type: an unquoted `4.10` keeps its zero.
    pub fn text(self) -> &'a str {
        if self.is_absent { "" } else { self.file.tree().scalar(self.index, self.file.text()) }
    }

    pub fn non_empty(self) -> Option<&'a str> {
        Some(self.text()).filter(|text| !text.is_empty())
    }

    pub fn is_true(self) -> bool {
        self.kind() == Kind::Bool && dialect::boolean(self.text()) == Some(true)
    }

    fn children(self, kind: Kind) -> &'a [u32] {
        if self.is_absent { &[] } else { self.file.tree().children_of(self.index, kind) }
    }

    pub fn items(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone + use<'a> {
        self.children(Kind::List).iter().map(move |&index| Self::root(self.file, index))
    }

    pub fn texts(self) -> Vec<&'a str> {
        self.items().map(Self::text).collect()
    }

    /// A map's entries in order, repeated keys included.
    pub fn entries(self) -> impl DoubleEndedIterator<Item = (&'a str, Self)> + Clone + use<'a> {
        let (file, tree) = (self.file, self.file.tree());
        self.children(Kind::Map).chunks_exact(2).map(move |pair| {
            (tree.scalar(pair[0], file.text()), Self { file, index: pair[1], key: Some(pair[0]), is_absent: false })
        })
    }

    fn last_entry(self, matches: impl Fn(&str) -> bool) -> Self {
        let found = self.entries().rfind(|(key, _)| matches(key));
        found.map_or(Self { is_absent: true, ..self }, |(_, value)| value)
    }

    /// A field of an object. OLM decodes with Go's JSON library, which ignores the case of field names.
    pub fn get(self, field: &str) -> Self {
        self.last_entry(|key| key.eq_ignore_ascii_case(field))
    }

    /// A nested field, as in `spec.install.spec`.
    pub fn at(self, path: &str) -> Self {
        path.split('.').fold(self, Self::get)
    }

    /// An entry of a map of data, such as labels, where case counts.
    pub fn entry(self, name: &str) -> Self {
        self.last_entry(|key| key == name)
    }

    pub fn to_json(self) -> serde_json::Value {
        match self.kind() {
            Kind::Null => serde_json::Value::Null,
            Kind::Bool => self.is_true().into(),
            Kind::Number => serde_json::from_str(self.text()).unwrap_or_else(|_| self.text().into()),
            Kind::String => self.text().into(),
            Kind::List => self.items().map(Self::to_json).collect(),
            Kind::Map => self.entries().map(|(key, value)| (key, value.to_json())).collect(),
        }
    }

    fn span_of(self, index: u32) -> Span<'a> {
        let range = self.file.tree().slots.get(index as usize).map_or(0..0, |slot| widen(&slot.span));
        self.file.span(range.start, range.end)
    }

    /// Whether it is written in `[ ]` or `{ }`.
    pub fn is_flow(self) -> bool {
        self.exists() && self.file.tree().slots[self.index as usize].is_flow
    }

    /// The whole text of the value.
    pub fn extent(self) -> Span<'a> {
        self.span_of(self.index)
    }

    /// A quick proof that two values are equal. Values that fail it may be equal all the same.
    pub fn is_written_as(self, other: Node) -> bool {
        let is_literal = |node: Node| node.exists() && !node.file.tree().has_aliases;
        is_literal(self) && is_literal(other) && self.extent().text() == other.extent().text()
    }

    pub fn key_span(self) -> Span<'a> {
        self.span_of(self.key.unwrap_or(self.index))
    }

    /// Where a finding points: at a scalar itself, and at the key of anything else.
    pub fn span(self) -> Span<'a> {
        match self.kind() {
            Kind::Null | Kind::List | Kind::Map => self.key_span(),
            _ => self.span_of(self.index),
        }
    }
}

impl<'a> From<Node<'a>> for Span<'a> {
    fn from(node: Node<'a>) -> Self {
        node.span()
    }
}
