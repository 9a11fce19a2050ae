//! Finds a file's map entries by indentation alone, which is far quicker than parsing.
//!
//! The result is a guess, since a line inside a quoted string can look like an entry. The parser
//! has to confirm it; see [`super::reuse`].

use std::ops::Range;

use crate::limits;

/// An entry of fewer bytes is not divided: its inner entries cost more to look up than to parse.
/// The value is tuned for speed, and changes no result. Tests lower it to divide small texts too.
pub const SMALLEST_DIVIDED: usize = if cfg!(any(test, fuzzing)) { 16 } else { 2000 };

/// One `key: value` of a block map.
pub struct Block {
    /// From the key to the end of the entry's last line.
    pub range: Range<usize>,
    pub column: usize,
    pub key_length: usize,
    /// How many of the blocks just before this one are inside it.
    pub inner_count: usize,
}

/// A map entry or a list item whose last line has not been reached.
struct OpenEntry {
    start: usize,
    column: usize,
    /// 0 for a list item that is no map, which is tracked only so that its lines are passed over.
    key_length: usize,
    /// Its value starts on its first line, so the lines below continue that value.
    is_leaf: bool,
    /// The index that the first block inside it will have.
    first_inner: usize,
}

impl OpenEntry {
    #[inline]
    fn ends_before(&self, line: &Line) -> bool {
        if line.indent != self.column {
            return line.indent < self.column;
        }
        // A list may stand at the indentation of its key.
        self.is_leaf || !is_dash(line.text, line.content_start())
    }
}

/// One line of `text`, without its line feed.
struct Line<'a> {
    text: &'a [u8],
    start: usize,
    end: usize,
    indent: usize,
}

impl<'a> Line<'a> {
    /// The line that starts at `start`. Gives `None` if a bare CR ends it.
    #[inline]
    fn at(text: &'a [u8], start: usize) -> Option<Self> {
        let rest = &text[start..];
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let length = match rest[length..] {
            [b'\r', b'\n', ..] => length + 1,
            [b'\r', ..] => return None,
            _ => length,
        };
        Some(Self {
            text,
            start,
            end: start + length,
            indent: leading_spaces(rest),
        })
    }

    fn content_start(&self) -> usize {
        self.start + self.indent
    }

    fn is_empty(&self) -> bool {
        matches!(self.text[self.content_start()..self.end], [] | [b'\r'])
    }
}

/// The blocks that have been parsed before. Their lines need not be read again.
pub trait KnownBlocks {
    /// The length of a known block that `rest` starts with, at this column. It is whole lines.
    fn length_at(&self, column: usize, rest: &[u8]) -> Option<usize>;
}

/// The entries of a text. Inner blocks come before the block that holds them, and those inside a
/// known block are left out.
///
/// Gives `None` past the limit on nesting, and if a bare CR ends a line: the parser takes that for
/// a line break, so the two would not agree on what the lines are.
pub fn blocks(text: &[u8], known: &impl KnownBlocks) -> Option<Vec<Block>> {
    let mut outline = Outline::default();
    let mut start = 0;
    while start < text.len() {
        let line = Line::at(text, start)?;
        outline.read_line(&line);
        if outline.open.len() > limits::NESTING {
            return None;
        }
        start = outline
            .end_of_known_block(&line, known)
            .unwrap_or(line.end + 1);
    }
    while !outline.open.is_empty() {
        outline.close_last(text.len());
    }
    Some(outline.blocks)
}

#[derive(Default)]
struct Outline {
    blocks: Vec<Block>,
    /// The entries around the current line, outermost first.
    open: Vec<OpenEntry>,
}

impl Outline {
    fn read_line(&mut self, line: &Line) {
        if line.is_empty() {
            return;
        }
        while let Some(entry) = self.open.last()
            && entry.ends_before(line)
        {
            self.close_last(line.start);
        }
        let continues_value = self.open.last().is_some_and(|entry| entry.is_leaf);
        if !continues_value {
            self.open_entry(line);
        }
    }

    /// Where the entry that starts on this line ends, if it is a known block.
    fn end_of_known_block(&self, line: &Line, known: &impl KnownBlocks) -> Option<usize> {
        let entry = self.open.last()?;
        if entry.is_leaf || entry.start < line.start {
            return None;
        }
        let end = entry.start + known.length_at(entry.column, &line.text[entry.start..])?;
        if end == line.text.len() {
            return Some(end);
        }
        // The entry may have gained lines after those that are known.
        let next_line = Line::at(line.text, end)?;
        (!next_line.is_empty() && entry.ends_before(&next_line)).then_some(end)
    }

    /// Opens the map entry or the list item that starts on this line, if one does.
    fn open_entry(&mut self, line: &Line) {
        let mut start = line.content_start();
        let mut last_dash_column = None;
        while is_dash(line.text, start) {
            last_dash_column = Some(start - line.start);
            start += 1 + leading_spaces(&line.text[start + 1..]);
        }
        let content = line.text[start.min(line.end)..line.end].trim_ascii_end();

        if let Some(key_length) = key_length(content) {
            self.open.push(OpenEntry {
                start,
                column: start - line.start,
                key_length,
                is_leaf: content.len() > key_length + ":".len(),
                first_inner: self.blocks.len(),
            });
        } else if let Some(column) = last_dash_column
            && !content.is_empty()
        {
            self.open.push(OpenEntry {
                start,
                column,
                key_length: 0,
                is_leaf: true,
                first_inner: self.blocks.len(),
            });
        }
    }

    fn close_last(&mut self, end: usize) {
        let Some(entry) = self.open.pop() else {
            return;
        };
        if end - entry.start < SMALLEST_DIVIDED {
            self.blocks.truncate(entry.first_inner);
        }
        if entry.key_length > 0 {
            self.blocks.push(Block {
                range: entry.start..end,
                column: entry.column,
                key_length: entry.key_length,
                inner_count: self.blocks.len() - entry.first_inner,
            });
        }
    }
}

/// The length of the key in `key:` or `key: value`.
///
/// Only a single word that starts with a letter or a digit counts. That leaves quoted keys, tags,
/// anchors and merge keys to the parser.
fn key_length(content: &[u8]) -> Option<usize> {
    if !content.first()?.is_ascii_alphanumeric() {
        return None;
    }
    let length = content
        .iter()
        .position(|&byte| byte == b':' || byte <= b' ')?;
    let is_key = content[length] == b':' && ends_token(content.get(length + 1));
    is_key.then_some(length)
}

/// Whether the `-` of a list item stands at `offset`.
fn is_dash(text: &[u8], offset: usize) -> bool {
    text.get(offset) == Some(&b'-') && ends_token(text.get(offset + 1))
}

fn ends_token(byte: Option<&u8>) -> bool {
    matches!(byte, None | Some(b' ' | b'\r' | b'\n'))
}

/// Much of a CRD's text is indentation, so it is compared eight bytes at a time.
fn leading_spaces(bytes: &[u8]) -> usize {
    const SPACES: [u8; 8] = [b' '; 8];
    let (words, rest) = bytes.as_chunks();
    let mut count = 0;
    for &word in words {
        // Each space becomes a zero byte, and the first byte of the word is the lowest.
        let difference = u64::from_le_bytes(word) ^ u64::from_le_bytes(SPACES);
        if difference != 0 {
            return count + (difference.trailing_zeros() / u8::BITS) as usize;
        }
        count += SPACES.len();
    }
    count + rest.iter().take_while(|&&byte| byte == b' ').count()
}
