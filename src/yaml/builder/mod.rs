//! Turns the parser's events into a flat tree.

mod aliases;
mod collections;
mod cuts;
mod offsets;
mod scalars;

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle};
use serde::de::IgnoredAny;

use super::tree::{Content, Slot, Tree, narrow};
use super::{Kind, Problem, dialect};
use crate::limits;
use aliases::Size;
use collections::OpenCollection;
use offsets::{Offsets, Piece};

pub use cuts::{Cut, ParsedEntry};

/// The parser numbers anchors from 1, and gives this to a node that has none.
const NO_ANCHOR: usize = 0;

/// A node that has been read to its end.
#[derive(Clone, Copy)]
struct Finished {
    slot: u32,
    /// Its size with its aliases expanded.
    size: Size,
    /// How many collections deep it is with its aliases expanded. A scalar has 0.
    depth: usize,
}

impl Finished {
    fn scalar(slot: u32, length: usize) -> Self {
        Self {
            slot,
            size: Size::of_one_node(length),
            depth: 0,
        }
    }
}

/// The state of one parse. Its offsets are offsets in `text`, whatever the parser was given.
#[derive(Default)]
pub struct Builder<'a> {
    text: &'a str,
    is_json: bool,
    /// Few files have a tab, so the others are spared the search for a misplaced one.
    has_tabs: bool,
    tree: Tree,
    /// The lists and maps around the parser's position, outermost first.
    open: Vec<OpenCollection>,
    /// The children so far of every open collection. They move to the tree when their parent ends,
    /// so that each collection's children lie side by side there.
    pending: Vec<u32>,
    anchors: HashMap<usize, Finished>,
    /// What all the aliases so far stand for.
    aliased: Size,
    /// Where the last token ended.
    last_end: usize,
    /// The cuts that the parser has yet to reach, the next one last.
    cuts: Vec<Cut>,
}

impl Builder<'_> {
    /// Parses a whole text. A problem ends the reading, and is kept in the tree.
    pub fn parse(text: &str) -> Tree {
        let mut builder = Builder {
            text,
            has_tabs: text.contains('\t'),
            ..Builder::default()
        };
        let outcome = match json_values(text) {
            Some(values) => builder.read_json(values),
            None => builder.read_range(0..text.len()),
        };
        Tree {
            problem: outcome.err(),
            ..builder.tree
        }
    }

    fn read_json(&mut self, values: Vec<Range<usize>>) -> Result<(), Problem> {
        self.is_json = true;
        for value in values {
            self.read_range(value)?;
        }
        Ok(())
    }

    fn read_range(&mut self, range: Range<usize>) -> Result<(), Problem> {
        let piece = Piece {
            start_in_input: 0,
            start_in_text: range.start,
        };
        self.read(&self.text[range], Offsets(&[piece]))
    }

    /// Runs the parser over `input`, which is made of pieces of the text.
    fn read(&mut self, input: &str, offsets: Offsets) -> Result<(), Problem> {
        let options = granit_parser::options! {
            // As OLM's decoder reads a block scalar at the end of a file with no final line feed.
            block_scalar_eof_without_line_feed: true,
            emit_comments: false
        };
        for next in Parser::new_from_str_with_options(input, options) {
            let (event, span) = next.map_err(|error| {
                let offset = offsets.of_marker(error.marker());
                match error.kind() {
                    // In flow style the parser looks ahead, so it may reach its own limit first.
                    ErrorKind::RecursionLimitExceeded => too_deep(offset),
                    _ => Problem::new(offset, error.info()),
                }
            })?;
            let span = offsets.of_marker(&span.start)..offsets.of_marker(&span.end);
            self.handle(event, span)?;
        }
        // What follows the last node may hold a misplaced tab too.
        let end = offsets.in_text(input.len());
        self.advance(end..end)
    }

    fn handle(&mut self, event: Event, span: Range<usize>) -> Result<(), Problem> {
        match event {
            // The parser sees a cut as a key with no value.
            Event::Scalar {
                style: ScalarStyle::Plain { implicit: true, .. },
                ..
            } if self.is_at_cut() => self.graft_adjacent_cuts(),
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let has_string_tag = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let slot = self.push_scalar(&value, style, has_string_tag, span)?;
                self.attach(Finished::scalar(slot, value.len()), anchor_id);
                Ok(())
            }
            Event::SequenceStart {
                style, anchor_id, ..
            } => self.begin_collection(Kind::List, style, anchor_id, span.start),
            Event::MappingStart {
                style, anchor_id, ..
            } => self.begin_collection(Kind::Map, style, anchor_id, span.start),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end_collection(span),
            Event::Alias { anchor_id, .. } => self.attach_alias(anchor_id, span),
            _ => Ok(()),
        }
    }

    /// Whether the parser is inside `[ ]` or `{ }`.
    fn in_flow(&self) -> bool {
        self.open.last().is_some_and(|parent| parent.is_flow)
    }

    /// Moves past a token, checking the text that led up to it.
    fn advance(&mut self, token: Range<usize>) -> Result<(), Problem> {
        if self.has_tabs && !self.is_json && !self.in_flow() && self.last_end < token.start {
            dialect::check_tabs(&self.text[self.last_end..token.start], self.last_end)?;
        }
        self.last_end = self.last_end.max(token.end);
        Ok(())
    }

    /// Refuses a node of this depth here. Code that walks a tree recurses, so depth costs stack.
    fn check_depth(&self, depth: usize, offset: usize) -> Result<(), Problem> {
        if self.open.len() + depth > limits::NESTING {
            return Err(too_deep(offset));
        }
        Ok(())
    }

    /// Adds a slot to the tree, and returns its index.
    fn push_slot(
        &mut self,
        kind: Kind,
        span: Range<usize>,
        content: Content,
        range: Range<usize>,
    ) -> u32 {
        self.tree.slots.push(Slot {
            kind,
            span: narrow(span),
            content,
            range: narrow(range),
            is_flow: false,
        });
        self.tree.slots.len() as u32 - 1
    }

    /// Makes a node the next child of the open collection, or a document if none is open.
    fn attach(&mut self, node: Finished, anchor: usize) {
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, node);
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.size += node.size;
                parent.depth = parent.depth.max(node.depth + 1);
                self.pending.push(node.slot);
            }
            None => {
                self.tree.documents.push(node.slot);
                self.tree.depth = node.depth;
            }
        }
    }
}

/// Where each value of a JSON stream lies, or `None` if the text is not JSON.
///
/// One JSON value is YAML, but a stream of them has no `---` between its values, so the parser must
/// be given one at a time.
fn json_values(text: &str) -> Option<Vec<Range<usize>>> {
    // OLM's decoder tells JSON from YAML by the same sign.
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut values = Vec::new();
    let mut previous_end = 0;
    while let Some(value) = stream.next() {
        value.ok()?;
        let end = stream.byte_offset();
        let length = text[previous_end..end].trim_start().len();
        values.push(end - length..end);
        previous_end = end;
    }
    Some(values)
}

fn too_deep(offset: usize) -> Problem {
    let cause = format!("nesting is over the limit of {} levels", limits::NESTING);
    Problem::new(offset, cause)
}
