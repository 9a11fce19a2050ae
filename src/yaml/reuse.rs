//! Parses each distinct block of a package's files once. From one version to the next, most of the text is the same.
//!
//! A text is parsed with its entries cut down to their keys, and the tree of each entry is grafted in. If the parser
//! does not find a cut where the outline put it, or finds any fault or anchor, the whole file is parsed the plain way.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::builder::{Builder, Cut};
use super::outline::{self, Block};
use super::tree::Tree;

/// A hash of the length and both ends. Whoever finds a match by it must compare the bytes.
pub fn sample(bytes: &[u8]) -> u64 {
    const END: usize = 1024;
    let (head, rest) = bytes.split_at(bytes.len().min(END));
    xxh3_64_with_seed(
        &rest[rest.len().saturating_sub(END)..],
        xxh3_64_with_seed(head, bytes.len() as u64),
    )
}

#[derive(Clone)]
struct Parsed {
    text: Arc<String>,
    range: Range<usize>,
    tree: Arc<Tree>,
}

/// By column and sample.
#[derive(Default)]
pub struct Blocks(Mutex<HashMap<(usize, u64), Parsed>>);

impl Blocks {
    pub fn parse(&self, text: &Arc<String>) -> Option<Tree> {
        let blocks = outline::blocks(text.as_bytes()).filter(|blocks| !blocks.is_empty())?;
        self.parse_part(text, 0..text.len(), 0, &blocks)
    }

    fn parse_part(
        &self,
        text: &Arc<String>,
        part: Range<usize>,
        column: usize,
        mut inner: &[Block],
    ) -> Option<Tree> {
        let mut cuts = Vec::new();
        while let Some((block, before)) = inner.split_last() {
            let (rest, own) = before.split_at(before.len() - block.inner);
            let range = block.range.start - part.start..block.range.end - part.start;
            let is_next = |last: &Block| {
                last.column == block.column && last.range.end + block.column == block.range.start
            };
            let follows = rest.last().is_some_and(|last| {
                is_next(last) && !text[last.range.end..block.range.start].contains('-')
            });
            cuts.push(Cut {
                range,
                follows,
                key_length: block.key_length,
                tree: self.tree_of(text, block, own)?,
            });
            inner = rest;
        }
        cuts.reverse();
        Builder::with_cuts(&text[part], column, cuts)
    }

    fn tree_of(&self, text: &Arc<String>, block: &Block, inner: &[Block]) -> Option<Arc<Tree>> {
        let bytes = &text.as_bytes()[block.range.clone()];
        let (key, lock) = ((block.column, sample(bytes)), || {
            self.0.lock().unwrap_or_else(PoisonError::into_inner)
        });
        let known = lock().get(&key).cloned();
        if let Some(known) =
            known.filter(|known| known.text.as_bytes()[known.range.clone()] == *bytes)
        {
            return Some(known.tree);
        }
        let tree = Arc::new(self.parse_part(text, block.range.clone(), block.column, inner)?);
        tree.only_value()?;
        lock().insert(
            key,
            Parsed {
                text: text.clone(),
                range: block.range.clone(),
                tree: tree.clone(),
            },
        );
        Some(tree)
    }
}
