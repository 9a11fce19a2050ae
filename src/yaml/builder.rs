//! Turns the parser's events into a flat tree.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StructureStyle};
use serde::de::IgnoredAny;

use super::tree::{Content, Graft, Repeat, Slot, Tree, narrow, widen};
use super::{Kind, Problem, dialect};
use crate::limits;

/// An entry that has been parsed already.
pub struct Cut {
    pub range: Range<usize>,
    pub key_length: usize,
    /// It is the next entry of the same map as the cut before it, so the parser need not see even its key.
    pub follows: bool,
    pub tree: Arc<Tree>,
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
pub struct Builder<'a> {
    text: &'a str,
    is_json: bool,
    has_tabs: bool,
    tree: Tree,
    open: Vec<Open>,
    pending: Vec<u32>,
    anchors: HashMap<usize, Built>,
    aliased_nodes: u64,
    last_end: usize,
    /// Those that the parser has yet to reach, the next one last.
    cuts: Vec<Cut>,
}

impl Builder<'_> {
    pub fn parse(text: &str) -> Tree {
        let mut builder = Builder {
            text,
            has_tabs: text.contains('\t'),
            ..Builder::default()
        };
        let json = json_values(text);
        builder.is_json = json.is_some();
        let mut parts = json
            .unwrap_or_else(|| Vec::from_iter(Some(0..text.len())))
            .into_iter();
        let read = parts.try_for_each(|part| builder.read(&text[part.clone()], &[(0, part.start)]));
        Tree {
            problem: read.err(),
            ..builder.tree
        }
    }

    /// Parses `text`, which starts at `column`, without the values of `cuts`. `None` unless that is sure to equal `parse`.
    pub fn with_cuts(text: &str, column: usize, mut cuts: Vec<Cut>) -> Option<Tree> {
        let removed: usize = cuts
            .iter()
            .map(|cut| cut.range.len().saturating_sub(cut.key_length + 2))
            .sum();
        let (mut shortened, mut done) =
            (String::with_capacity(column + text.len() + 1 - removed), 0);
        shortened.extend(std::iter::repeat_n(' ', column));
        let mut stretches = Vec::with_capacity(cuts.len() + 1);
        stretches.push((column, 0));
        for cut in &cuts {
            if cut.follows {
                stretches.pop();
            } else {
                shortened.extend([&text[done..=cut.range.start + cut.key_length], "\n"]);
            }
            done = cut.range.end;
            stretches.push((shortened.len(), done));
        }
        shortened += &text[done..];
        cuts.reverse();
        let mut builder = Builder {
            text,
            has_tabs: shortened.contains('\t'),
            cuts,
            ..Builder::default()
        };
        let nodes = 2 * memchr::memchr_iter(b'\n', shortened.as_bytes())
            .count()
            .min(256)
            + 2 * builder.cuts.len()
            + 2;
        builder.tree.slots.reserve(nodes);
        builder.tree.children.reserve(nodes);
        builder.tree.grafts.reserve_exact(builder.cuts.len());
        builder.pending.reserve(32);
        builder.open.reserve(8);
        builder.read(&shortened, &stretches).ok()?;
        (builder.cuts.is_empty() && builder.anchors.is_empty()).then_some(builder.tree)
    }

    /// Each of `stretches` says where a piece of `input` starts in it, and in the text.
    fn read(&mut self, input: &str, stretches: &[(usize, usize)]) -> Result<(), Problem> {
        let options = granit_parser::options! { block_scalar_eof_without_line_feed: true, emit_comments: false };
        let place = |offset: usize| {
            let (from, to) = stretches[stretches
                .partition_point(|&(from, _)| from <= offset)
                .saturating_sub(1)];
            to + offset.saturating_sub(from)
        };
        let at = |marker: &granit_parser::Marker| place(marker.byte_offset().unwrap_or(0));
        for next in Parser::new_from_str_with_options(input, options) {
            let (event, span) = next.map_err(|error| match error.kind() {
                // The parser looks ahead in flow style, so it may reach its own, higher limit first.
                ErrorKind::RecursionLimitExceeded => too_deep(at(error.marker())),
                _ => Problem::new(at(error.marker()), error.info()),
            })?;
            let span = at(&span.start)..at(&span.end);
            match event {
                Event::Scalar {
                    style: ScalarStyle::Plain { implicit: true, .. },
                    ..
                } if self.is_at_cut() => self.graft_run()?,
                Event::Scalar {
                    value,
                    style,
                    anchor_id,
                    tag,
                    ..
                } => {
                    let is_string = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                    let index = self.scalar(&value, style, is_string, span)?;
                    self.attach(
                        Built {
                            index,
                            nodes: 1,
                            depth: 0,
                        },
                        anchor_id,
                    );
                }
                Event::SequenceStart {
                    style, anchor_id, ..
                } => self.begin(Kind::List, style, anchor_id, span)?,
                Event::MappingStart {
                    style, anchor_id, ..
                } => self.begin(Kind::Map, style, anchor_id, span)?,
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(span)?,
                Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
                _ => {}
            }
        }
        self.advance(place(input.len())..place(input.len()))
    }

    /// Whether the last node was the key of the next cut, in a block map.
    fn is_at_cut(&self) -> bool {
        let (Some(cut), Some(open), Some(&key)) =
            (self.cuts.last(), self.open.last(), self.pending.last())
        else {
            return false;
        };
        let is_key = open.kind == Kind::Map
            && !open.is_flow
            && !(self.pending.len() - open.first_child).is_multiple_of(2);
        is_key
            && widen(&self.tree.slots[key as usize].span)
                == (cut.range.start..cut.range.start + cut.key_length)
    }

    /// The value of the cut that the parser is at, and then the entries that follow it.
    fn graft_run(&mut self) -> Result<(), Problem> {
        self.graft()?;
        while let Some(cut) = self.cuts.last().filter(|cut| cut.follows) {
            let key = cut.range.start..cut.range.start + cut.key_length;
            let index = self.push(
                dialect::plain_kind(&self.text[key.clone()]),
                key.clone(),
                Content::Text,
                key,
            );
            self.attach(
                Built {
                    index,
                    nodes: 1,
                    depth: 0,
                },
                0,
            );
            self.graft()?;
        }
        Ok(())
    }

    fn graft(&mut self) -> Result<(), Problem> {
        let Some((value, Cut { range, tree, .. })) = self
            .cuts
            .pop()
            .and_then(|cut| Some((cut.tree.only_value()?, cut)))
        else {
            return Err(Problem::new(self.last_end, "a block is not one entry"));
        };
        let shifted = |inner: &Range<usize>| range.start + inner.start..range.start + inner.end;
        let (slot, depth, at) = (
            &tree.slots[value as usize],
            tree.depth - 1,
            self.tree.grafts.len(),
        );
        self.check_depth(depth, range.start)?;
        self.last_end = shifted(&widen(&slot.span)).end;
        self.tree
            .repeats
            .extend(tree.repeats.iter().map(|repeat| Repeat {
                lost: shifted(&repeat.lost),
                kept: shifted(&repeat.kept),
                ..*repeat
            }));
        let index = self.push(
            slot.kind,
            shifted(&widen(&slot.span)),
            Content::Grafted,
            at..at + 1,
        );
        self.tree.grafts.push(Graft {
            offset: range.start as u32,
            value,
            tree,
        });
        self.attach(
            Built {
                index,
                nodes: 1,
                depth,
            },
            0,
        );
        Ok(())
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

    fn scalar(
        &mut self,
        value: &str,
        style: ScalarStyle,
        is_string: bool,
        mut span: Range<usize>,
    ) -> Result<u32, Problem> {
        if matches!(
            style,
            ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }
        ) {
            // The parser's span runs on to whatever follows.
            let length = self
                .text
                .get(span.clone())
                .map_or(0, |source| source.trim_end_matches([' ', '\r', '\n']).len());
            span = if value.trim_matches('\n').is_empty() {
                self.last_end..self.last_end
            } else {
                span.start..span.start + length
            };
        }
        let source = self.text.get(span.clone()).unwrap_or("");
        let mut kind = Kind::String;
        match style {
            ScalarStyle::Plain { implicit: true, .. } => {
                let place = self.last_end..self.last_end;
                return Ok(self.push(
                    if is_string { kind } else { Kind::Null },
                    place,
                    Content::Text,
                    0..0,
                ));
            }
            ScalarStyle::Plain { .. } if self.in_flow() && value.contains('?') => {
                return Err(Problem::new(
                    span.start,
                    "`?` is not allowed in unquoted text inside `[ ]` or `{ }`",
                ));
            }
            ScalarStyle::Plain { .. } if !is_string => kind = dialect::plain_kind(value),
            ScalarStyle::DoubleQuoted { .. } if !self.is_json => {
                dialect::check_escapes(source, span.start)?
            }
            _ => {}
        }
        self.advance(span.clone())?;
        Ok(if source == value {
            self.push(kind, span.clone(), Content::Text, span)
        } else {
            let start = self.tree.unescaped.len();
            self.tree.unescaped.push_str(value);
            self.push(kind, span, Content::Unescaped, start..start + value.len())
        })
    }

    fn push(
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

    fn begin(
        &mut self,
        kind: Kind,
        style: StructureStyle,
        anchor: usize,
        span: Range<usize>,
    ) -> Result<(), Problem> {
        if let Some(parent) = self.open.last()
            && parent.kind == Kind::Map
            && (self.pending.len() - parent.first_child).is_multiple_of(2)
        {
            return Err(Problem::new(
                span.start,
                "a key must be text; is this an unrendered `{{ template }}`?",
            ));
        }
        self.check_depth(1, span.start)?;
        self.advance(span.start..span.start)?;
        let is_flow = self.in_flow() || matches!(style, StructureStyle::Flow);
        let first_child = self.pending.len();
        self.open.push(Open {
            kind,
            is_flow,
            start: span.start,
            anchor,
            first_child,
            nodes: 1,
            depth: 1,
        });
        Ok(())
    }

    fn check_depth(&self, more: usize, offset: usize) -> Result<(), Problem> {
        if self.open.len() + more > limits::NESTING {
            return Err(too_deep(offset));
        }
        Ok(())
    }

    fn end(&mut self, span: Range<usize>) -> Result<(), Problem> {
        if self.in_flow() {
            self.advance(span)?;
        }
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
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
        let index = self.push(
            open.kind,
            span,
            Content::Children,
            first..self.tree.children.len(),
        );
        self.tree.slots[index as usize].is_flow = open.is_flow;
        self.attach(
            Built {
                index,
                nodes: open.nodes,
                depth: open.depth,
            },
            open.anchor,
        );
        Ok(())
    }

    fn find_repeats(&mut self, first_child: usize) {
        let (tree, text) = (&self.tree, self.text);
        let span = |index: u32| widen(&tree.slots[index as usize].span);
        let entries = self.pending[first_child..].chunks_exact(2).map(|pair| {
            (
                tree.scalar(&tree.slots[pair[0] as usize], text),
                pair[0],
                pair[1],
            )
        });
        // Generators write keys in order, which rules out a repeat.
        if entries.clone().is_sorted_by(|left, right| left.0 < right.0) {
            return;
        }
        let mut entries: Vec<_> = entries.filter(|(name, ..)| *name != "<<").collect();
        entries.sort_by_key(|(name, ..)| *name);
        let repeats = entries
            .windows(2)
            .filter(|pair| pair[0].0 == pair[1].0)
            .map(|pair| Repeat {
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
            Kind::List => self
                .tree
                .children_of(&self.tree.slots[value as usize], Kind::List)
                .to_vec(),
            _ => vec![value],
        };
        for map in merged.into_iter().rev() {
            let slot = &self.tree.slots[map as usize];
            if slot.kind != Kind::Map {
                return Err(Problem::new(key_span.start, "`<<` merges only maps"));
            }
            self.tree.children.extend_from_within(widen(&slot.range));
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>) -> Result<(), Problem> {
        let Some(&target) = self.anchors.get(&anchor) else {
            return Err(Problem::new(
                span.start,
                "an alias refers to the node that holds it",
            ));
        };
        self.aliased_nodes += target.nodes;
        self.tree.has_aliases = true;
        if self.aliased_nodes > limits::ALIAS_NODES {
            let cause = format!(
                "aliases expand past the limit of {} nodes",
                limits::ALIAS_NODES
            );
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
            None => {
                self.tree.documents.push(built.index);
                self.tree.depth = built.depth;
            }
        }
    }
}

fn too_deep(offset: usize) -> Problem {
    Problem::new(
        offset,
        format!("nesting is over the limit of {} levels", limits::NESTING),
    )
}
