//! Parses each distinct block of a package's files once. From one version to the next, most of the
//! text is the same.
//!
//! [`outline`] guesses where a text's map entries, or *blocks*, lie. Each block is looked up, or
//! parsed by itself. The text is then parsed with its blocks cut down to their keys, and their
//! trees are grafted in. If the parser does not find a block where the outline put it, or finds any
//! fault or anchor, the caller parses the whole file the plain way.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::builder::{Builder, Cut, ParsedEntry};
use super::outline::{self, Block, KnownBlocks, SMALLEST_DIVIDED};
use super::tree::Tree;

/// A hash of the length and both ends. Whoever finds a match by it must compare the bytes.
///
/// Blocks nest, so hashing each in full would read the same bytes once for every level.
pub fn sample(bytes: &[u8]) -> u64 {
    /// Any length is correct. A longer one only makes false matches rarer, and hashing slower.
    const END_BYTES: usize = 1024;
    let (head, rest) = bytes.split_at(bytes.len().min(END_BYTES));
    let tail = &rest[rest.len().saturating_sub(END_BYTES)..];
    let head_hash = xxh3_64_with_seed(head, bytes.len() as u64);
    xxh3_64_with_seed(tail, head_hash)
}

#[derive(PartialEq, Eq, Hash)]
struct BlockKey {
    /// A block's text starts at its key, so the column decides how its other lines are read.
    column: usize,
    hash: u64,
}

impl BlockKey {
    fn of_block(column: usize, bytes: &[u8]) -> Self {
        let hash = sample(bytes);
        Self { column, hash }
    }

    /// A key that can be made before it is known where the block ends.
    fn of_start(column: usize, rest: &[u8]) -> Option<Self> {
        /// Any length is correct. It is under that of a divided block, so it lies inside one.
        const START_BYTES: usize = SMALLEST_DIVIDED / 8;
        let hash = xxh3_64(rest.get(..START_BYTES)?);
        Some(Self { column, hash })
    }
}

/// A block's tree, and where its bytes can be found for comparison.
#[derive(Clone)]
struct ParsedBlock {
    file_text: Arc<String>,
    range: Range<usize>,
    entry: ParsedEntry,
}

impl ParsedBlock {
    fn bytes(&self) -> &[u8] {
        &self.file_text.as_bytes()[self.range.clone()]
    }
}

/// The blocks that the files of one pool have parsed so far.
#[derive(Default)]
pub struct Blocks {
    parsed: Mutex<HashMap<BlockKey, ParsedBlock>>,
    /// The large ones again, by how they start. Of those that start alike, the latest is kept.
    large: Mutex<HashMap<BlockKey, ParsedBlock>>,
}

impl KnownBlocks for Blocks {
    fn length_at(&self, column: usize, rest: &[u8]) -> Option<usize> {
        let key = BlockKey::of_start(column, rest)?;
        let known = self.large.lock().get(&key).cloned()?;
        rest.starts_with(known.bytes()).then_some(known.range.len())
    }
}

impl Blocks {
    /// The tree of a whole file, or `None` if the file must be parsed the plain way.
    pub fn parse(&self, text: &Arc<String>) -> Option<Tree> {
        let blocks = outline::blocks(text.as_bytes(), self)?;
        if blocks.is_empty() {
            return None;
        }
        self.parse_range(text, 0..text.len(), 0, &blocks)
    }

    /// Parses a range of the text that starts at `column`, and holds `blocks` at all depths.
    fn parse_range(
        &self,
        text: &Arc<String>,
        range: Range<usize>,
        column: usize,
        mut blocks: &[Block],
    ) -> Option<Tree> {
        let mut cuts = Vec::new();
        // A block comes after those inside it, so the outermost ones are found from the end.
        while let Some((block, before)) = blocks.split_last() {
            let (earlier, inner) = before.split_at(before.len() - block.inner_count);
            let follows_cut = earlier
                .last()
                .is_some_and(|previous| are_adjacent_entries(text, previous, block));
            cuts.push(Cut {
                range: block.range.start - range.start..block.range.end - range.start,
                key_length: block.key_length,
                follows_cut,
                entry: self.entry_of(text, block, inner)?,
            });
            blocks = earlier;
        }
        cuts.reverse();
        Builder::with_cuts(&text[range], column, cuts)
    }

    /// The tree of one block, which is parsed unless an equal block has been.
    fn entry_of(&self, text: &Arc<String>, block: &Block, inner: &[Block]) -> Option<ParsedEntry> {
        let bytes = &text.as_bytes()[block.range.clone()];
        let key = BlockKey::of_block(block.column, bytes);
        // The lock is let go before comparing and parsing. At worst two threads parse one block.
        let known = self.parsed.lock().get(&key).cloned();
        if let Some(known) = known
            && known.bytes() == bytes
        {
            return Some(known.entry);
        }

        let tree = self.parse_range(text, block.range.clone(), block.column, inner)?;
        // The outline was wrong unless the parser too finds exactly one entry here.
        let entry = ParsedEntry::new(tree)?;
        let parsed = ParsedBlock {
            file_text: text.clone(),
            range: block.range.clone(),
            entry: entry.clone(),
        };
        if bytes.len() >= SMALLEST_DIVIDED
            && bytes.ends_with(b"\n")
            && let Some(start_key) = BlockKey::of_start(block.column, bytes)
        {
            self.large.lock().insert(start_key, parsed.clone());
        }
        self.parsed.lock().insert(key, parsed);
        Some(entry)
    }
}

/// Whether two blocks are entries of one map, with only indentation between them.
fn are_adjacent_entries(text: &str, first: &Block, second: &Block) -> bool {
    first.column == second.column
        && first.range.end + second.column == second.range.start
        // A dash would start another list item, and so another map.
        && memchr::memchr(b'-', &text.as_bytes()[first.range.end..second.range.start]).is_none()
}
