//! Turns the parser's events into a flat tree.

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, StructureStyle};
use serde::de::IgnoredAny;

use super::{Problem, dialect};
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

#[derive(Clone)]
pub struct Slot {
    pub kind: Kind,
    pub span: Range<u32>,
    /// A collection's range in `Tree::children`, or a scalar's in the file's text or `Tree::unescaped`.
    pub content: Range<u32>,
    pub is_unescaped: bool,
    pub is_flow: bool,
}

/// A key that one map has twice.
#[derive(Clone)]
pub struct Repeat {
    pub lost: Range<usize>,
    pub kept: Range<usize>,
    pub is_same_value: bool,
}

#[derive(Clone, Default)]
pub struct Tree {
    pub slots: Vec<Slot>,
    /// Keys and values alternate in a map. An alias repeats its anchor's index.
    pub children: Vec<u32>,
    pub unescaped: String,
    pub documents: Vec<u32>,
    pub repeats: Vec<Repeat>,
    pub has_aliases: bool,
    /// What ended the reading. The documents before it are kept.
    pub problem: Option<Problem>,
}

pub fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

impl Tree {
    pub fn parse(text: &str) -> Self {
        let mut builder = Builder { text, has_tabs: text.contains('\t'), ..Builder::default() };
        let read = match json_values(text) {
            Some(values) => {
                builder.is_json = true;
                values.into_iter().try_for_each(|value| builder.read(value))
            }
            None => builder.read(0..text.len()),
        };
        Self { problem: read.err(), ..builder.tree }
    }

    pub fn with_scalars(&self, text: &str, replace: impl Fn(&str) -> Option<String>) -> Self {
        let mut tree = self.clone();
        for (index, slot) in tree.slots.iter_mut().enumerate().filter(|(_, slot)| slot.kind == Kind::String) {
            let Some(value) = replace(self.scalar(index as u32, text)) else { continue };
            if (tree.unescaped.len() + value.len()) as u64 > limits::FILE_BYTES {
                tree.problem = Some(Problem::new(
                    slot.span.start as usize,
                    limits::too_large("the expanded text", limits::FILE_BYTES),
                ));
                break;
            }
            (slot.content, slot.is_unescaped) =
                (narrow(tree.unescaped.len()..tree.unescaped.len() + value.len()), true);
            tree.unescaped += &value;
        }
        tree
    }

    pub fn scalar<'a>(&'a self, index: u32, text: &'a str) -> &'a str {
        let slot = &self.slots[index as usize];
        match slot.kind {
            Kind::Null | Kind::List | Kind::Map => "",
            _ if slot.is_unescaped => &self.unescaped[widen(&slot.content)],
            _ => &text[widen(&slot.content)],
        }
    }

    pub fn children_of(&self, index: u32, kind: Kind) -> &[u32] {
        let slot = &self.slots[index as usize];
        if slot.kind == kind { &self.children[widen(&slot.content)] } else { &[] }
    }
}

/// The values of a JSON stream, which need no separator and so are not one YAML stream.
fn json_values(text: &str) -> Option<Vec<Range<usize>>> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let (mut values, mut previous_end) = (Vec::new(), 0);
    while let Some(value) = stream.next() {
        value.ok()?;
        let end = stream.byte_offset();
        values.push(end - text[previous_end..end].trim_start().len()..end);
        previous_end = end;
    }
    Some(values)
}

/// A finished node, with the size and depth it has once its aliases are expanded.
#[derive(Clone, Copy)]
struct Built {
    index: u32,
    nodes: u64,
    depth: usize,
}

struct Open {
    kind: Kind,
    is_flow: bool,
    start: usize,
    anchor: usize,
    first_child: usize,
    nodes: u64,
    depth: usize,
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    is_json: bool,
    has_tabs: bool,
    tree: Tree,
    open: Vec<Open>,
    pending: Vec<u32>,
    anchors: HashMap<usize, Built>,
    aliased_nodes: u64,
    last_end: usize,
}

impl Builder<'_> {
    fn read(&mut self, part: Range<usize>) -> Result<(), Problem> {
        let options = granit_parser::options! { block_scalar_eof_without_line_feed: true };
        let at = |marker: &granit_parser::Marker| part.start + marker.byte_offset().unwrap_or(0);
        for next in Parser::new_from_str_with_options(&self.text[part.clone()], options) {
            let (event, span) = next.map_err(|error| Problem::new(at(error.marker()), error.info()))?;
            let span = at(&span.start)..at(&span.end);
            match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    let is_string = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                    let index = self.scalar(&value, style, is_string, span)?;
                    self.attach(Built { index, nodes: 1, depth: 0 }, anchor_id);
                }
                Event::SequenceStart { style, anchor_id, .. } => self.begin(Kind::List, style, anchor_id, span)?,
                Event::MappingStart { style, anchor_id, .. } => self.begin(Kind::Map, style, anchor_id, span)?,
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(span)?,
                Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
                _ => {}
            }
        }
        self.advance(part.end..part.end)
    }

    fn in_flow(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_flow)
    }

    /// Moves past a token, checking the text that led up to it.
    fn advance(&mut self, token: Range<usize>) -> Result<(), Problem> {
        if self.has_tabs && !self.is_json && !self.in_flow() && self.last_end < token.start {
            dialect::check_tabs(&self.text[self.last_end..token.start], self.last_end)?;
        }
        self.last_end = self.last_end.max(token.end);
        Ok(())
    }

    fn scalar(&mut self, value: &str, style: ScalarStyle, is_string: bool, span: Range<usize>) -> Result<u32, Problem> {
        let source = self.text.get(span.clone()).unwrap_or("");
        let mut kind = Kind::String;
        match style {
            ScalarStyle::Plain { implicit: true, .. } => {
                let place = self.last_end..self.last_end;
                return Ok(self.push(if is_string { kind } else { Kind::Null }, place, 0..0, false));
            }
            ScalarStyle::Plain { .. } if self.in_flow() && value.contains('?') => {
                return Err(Problem::new(span.start, "`?` is not allowed in unquoted text inside `[ ]` or `{ }`"));
            }
            ScalarStyle::Plain { .. } if !is_string => kind = dialect::plain_kind(value),
            ScalarStyle::DoubleQuoted { .. } if !self.is_json => dialect::check_escapes(source, span.start)?,
            _ => {}
        }
        self.advance(span.clone())?;
        Ok(if source == value {
            self.push(kind, span.clone(), span, false)
        } else {
            let start = self.tree.unescaped.len();
            self.tree.unescaped.push_str(value);
            self.push(kind, span, start..start + value.len(), true)
        })
    }

    fn push(&mut self, kind: Kind, span: Range<usize>, content: Range<usize>, is_unescaped: bool) -> u32 {
        self.tree.slots.push(Slot { kind, span: narrow(span), content: narrow(content), is_unescaped, is_flow: false });
        self.tree.slots.len() as u32 - 1
    }

    fn begin(&mut self, kind: Kind, style: StructureStyle, anchor: usize, span: Range<usize>) -> Result<(), Problem> {
        if let Some(parent) = self.open.last()
            && parent.kind == Kind::Map
            && (self.pending.len() - parent.first_child).is_multiple_of(2)
        {
            return Err(Problem::new(span.start, "a key must be text; is this an unrendered `{{ template }}`?"));
        }
        self.check_depth(1, span.start)?;
        self.advance(span.start..span.start)?;
        let is_flow = self.in_flow() || matches!(style, StructureStyle::Flow);
        let first_child = self.pending.len();
        self.open.push(Open { kind, is_flow, start: span.start, anchor, first_child, nodes: 1, depth: 1 });
        Ok(())
    }

    fn check_depth(&self, more: usize, offset: usize) -> Result<(), Problem> {
        if self.open.len() + more > limits::NESTING {
            return Err(Problem::new(offset, format!("nesting is over the limit of {} levels", limits::NESTING)));
        }
        Ok(())
    }

    fn end(&mut self, span: Range<usize>) -> Result<(), Problem> {
        if self.in_flow() {
            self.advance(span)?;
        }
        let Some(open) = self.open.pop() else { return Ok(()) };
        let first = self.tree.children.len();
        if open.kind == Kind::Map {
            self.find_repeats(open.first_child);
            for at in (open.first_child..self.pending.len()).step_by(2) {
                self.entry(self.pending[at], self.pending[at + 1])?;
            }
        } else {
            self.tree.children.extend(&self.pending[open.first_child..]);
        }
        self.pending.truncate(open.first_child);
        let span = open.start..self.last_end.max(open.start);
        let index = self.push(open.kind, span, first..self.tree.children.len(), false);
        self.tree.slots[index as usize].is_flow = open.is_flow;
        self.attach(Built { index, nodes: open.nodes, depth: open.depth }, open.anchor);
        Ok(())
    }

    fn find_repeats(&mut self, first_child: usize) {
        let (tree, text) = (&self.tree, self.text);
        let span = |index: u32| widen(&tree.slots[index as usize].span);
        let entries =
            self.pending[first_child..].chunks_exact(2).map(|pair| (tree.scalar(pair[0], text), pair[0], pair[1]));
        // Generators write keys in order, which rules out a repeat.
        if entries.clone().is_sorted_by(|left, right| left.0 < right.0) {
            return;
        }
        let mut entries: Vec<_> = entries.filter(|(name, ..)| *name != "<<").collect();
        entries.sort_by_key(|(name, ..)| *name);
        let repeats = entries.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| Repeat {
            lost: span(pair[0].1),
            kept: span(pair[1].1),
            is_same_value: text.get(span(pair[0].2)) == text.get(span(pair[1].2)),
        });
        let repeats: Vec<_> = repeats.collect();
        self.tree.repeats.extend(repeats);
    }

    /// Adds one map entry. A merge key adds its maps' entries in its place, so that the last key still wins.
    fn entry(&mut self, key: u32, value: u32) -> Result<(), Problem> {
        let key_span = widen(&self.tree.slots[key as usize].span);
        if self.text.get(key_span.clone()) != Some("<<") {
            self.tree.children.extend([key, value]);
            return Ok(());
        }
        let merged = match self.tree.slots[value as usize].kind {
            Kind::List => self.tree.children_of(value, Kind::List).to_vec(),
            _ => vec![value],
        };
        for map in merged.into_iter().rev() {
            let slot = &self.tree.slots[map as usize];
            if slot.kind != Kind::Map {
                return Err(Problem::new(key_span.start, "`<<` merges only maps"));
            }
            self.tree.children.extend_from_within(widen(&slot.content));
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>) -> Result<(), Problem> {
        let Some(&target) = self.anchors.get(&anchor) else {
            return Err(Problem::new(span.start, "an alias refers to the node that holds it"));
        };
        self.aliased_nodes += target.nodes;
        self.tree.has_aliases = true;
        if self.aliased_nodes > limits::ALIAS_NODES {
            let cause = format!("aliases expand past the limit of {} nodes", limits::ALIAS_NODES);
            return Err(Problem::new(span.start, cause));
        }
        self.check_depth(target.depth, span.start)?;
        self.advance(span)?;
        self.attach(target, 0);
        Ok(())
    }

    fn attach(&mut self, built: Built, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, built);
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.nodes += built.nodes;
                parent.depth = parent.depth.max(built.depth + 1);
                self.pending.push(built.index);
            }
            None => self.tree.documents.push(built.index),
        }
    }
}
