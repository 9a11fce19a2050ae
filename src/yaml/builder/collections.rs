//! Lists and maps, with their merge keys and repeated keys.

use std::ops::Range;

use granit_parser::StructureStyle;

use super::aliases::Size;
use super::{Builder, Finished};
use crate::yaml::tree::{Content, Repeat, widen};
use crate::yaml::{Kind, Problem};

/// The key whose value is a map, or a list of maps, to take more entries from.
const MERGE_KEY: &str = "<<";

/// A list or map whose end the parser has not reached.
pub struct OpenCollection {
    pub kind: Kind,
    /// It is written in `[ ]` or `{ }`, or lies inside a collection that is.
    pub is_flow: bool,
    start: usize,
    anchor: usize,
    /// Where its children start in [`Builder::pending`].
    first_child: usize,
    pub size: Size,
    pub depth: usize,
}

impl OpenCollection {
    /// Whether it is a map whose last key has no value yet, given the count of pending nodes.
    pub fn awaits_value(&self, pending: usize) -> bool {
        self.kind == Kind::Map && !(pending - self.first_child).is_multiple_of(2)
    }

    fn awaits_key(&self, pending: usize) -> bool {
        self.kind == Kind::Map && !self.awaits_value(pending)
    }
}

/// One entry of a map: its key's text, and the slots of its key and value.
struct MapEntry<'a> {
    name: &'a str,
    key: u32,
    value: u32,
}

impl Builder<'_> {
    pub(super) fn begin_collection(
        &mut self,
        kind: Kind,
        style: StructureStyle,
        anchor: usize,
        start: usize,
    ) -> Result<(), Problem> {
        // To YAML, `{{ x }}` is a map whose key is a map. JSON has no such keys, so OLM refuses it.
        if let Some(parent) = self.open.last()
            && parent.awaits_key(self.pending.len())
        {
            let cause = "a key must be text; is this an unrendered `{{ template }}`?";
            return Err(Problem::new(start, cause));
        }
        let depth = 1;
        self.check_depth(depth, start)?;
        self.advance(start..start)?;
        self.open.push(OpenCollection {
            kind,
            is_flow: self.in_flow() || matches!(style, StructureStyle::Flow),
            start,
            anchor,
            first_child: self.pending.len(),
            size: Size::of_one_node(0),
            depth,
        });
        Ok(())
    }

    pub(super) fn end_collection(&mut self, span: Range<usize>) -> Result<(), Problem> {
        // A flow collection ends with its bracket, and a block with its last child.
        if self.in_flow() {
            self.advance(span)?;
        }
        let Some(collection) = self.open.pop() else {
            return Ok(());
        };
        let children = self.move_children_to_tree(&collection)?;
        let span = collection.start..self.last_end.max(collection.start);
        let slot = self.push_slot(collection.kind, span, Content::Children, children);
        self.tree.slots[slot as usize].is_flow = collection.is_flow;
        let node = Finished {
            slot,
            size: collection.size,
            depth: collection.depth,
        };
        self.attach(node, collection.anchor);
        Ok(())
    }

    /// Returns the range that the children take among the tree's.
    fn move_children_to_tree(
        &mut self,
        collection: &OpenCollection,
    ) -> Result<Range<usize>, Problem> {
        let first_child = collection.first_child;
        let start = self.tree.children.len();
        if collection.kind == Kind::Map {
            let repeats = self.repeated_keys(&self.pending[first_child..]);
            self.tree.repeats.extend(repeats);
            for key in (first_child..self.pending.len()).step_by(2) {
                self.push_entry(self.pending[key], self.pending[key + 1])?;
            }
        } else {
            self.tree.children.extend(&self.pending[first_child..]);
        }
        self.pending.truncate(first_child);
        Ok(start..self.tree.children.len())
    }

    fn span_of(&self, slot: u32) -> Range<usize> {
        widen(&self.tree.slot(slot).span)
    }

    fn source_of(&self, slot: u32) -> Option<&str> {
        self.text.get(self.span_of(slot))
    }

    /// The keys that occur more than once among a map's children.
    fn repeated_keys(&self, children: &[u32]) -> Vec<Repeat> {
        let (pairs, _) = children.as_chunks();
        let entries = pairs.iter().map(|&[key, value]| MapEntry {
            name: self.tree.scalar(self.tree.slot(key), self.text),
            key,
            value,
        });
        // Generators write keys in order, which rules out a repeat without any sorting.
        let names = entries.clone().map(|entry| entry.name);
        if names.is_sorted_by(|earlier, later| earlier < later) {
            return Vec::new();
        }

        let mut entries: Vec<_> = entries.filter(|entry| entry.name != MERGE_KEY).collect();
        // The sort is stable, so of two equal keys the later one, which wins, stays second.
        entries.sort_by_key(|entry| entry.name);
        let mut repeats = Vec::new();
        for [earlier, later] in entries.array_windows() {
            if earlier.name == later.name {
                repeats.push(Repeat {
                    lost: self.span_of(earlier.key),
                    kept: self.span_of(later.key),
                    is_same_value: self.source_of(earlier.value) == self.source_of(later.value),
                });
            }
        }
        repeats
    }

    fn push_entry(&mut self, key: u32, value: u32) -> Result<(), Problem> {
        // The source is compared, not the value, because a quoted "<<" is an ordinary key.
        if self.source_of(key) == Some(MERGE_KEY) {
            return self.push_merged_entries(key, value);
        }
        self.tree.children.extend([key, value]);
        Ok(())
    }

    /// Puts the entries of the merged maps where the merge key stands, so the last key still wins.
    fn push_merged_entries(&mut self, key: u32, value: u32) -> Result<(), Problem> {
        let merged = self.tree.slot(value);
        let maps = match merged.kind {
            Kind::List => self.tree.children_of(merged, Kind::List).to_vec(),
            _ => vec![value],
        };
        // In a list of maps to merge the first wins, so its entries go last.
        for map in maps.into_iter().rev() {
            let map = self.tree.slot(map);
            if map.kind != Kind::Map {
                let offset = self.span_of(key).start;
                return Err(Problem::new(offset, "`<<` merges only maps"));
            }
            let entries = widen(&map.range);
            self.tree.children.extend_from_within(entries);
        }
        Ok(())
    }
}
