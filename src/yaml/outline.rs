//! Finds a file's map entries by indentation alone. It is a guess, which the parser then has to confirm.

use std::ops::Range;

use crate::limits;

/// The entries inside a smaller one cost more to look up than to parse.
const SMALLEST_DIVIDED: usize = if cfg!(any(test, fuzzing)) { 16 } else { 2000 };

/// One `key: value` of a block map.
pub struct Block {
    /// From the key to the end of the entry's last line.
    pub range: Range<usize>,
    pub column: usize,
    pub key_length: usize,
    /// How many of the blocks just before this one are inside it.
    pub inner: usize,
}

struct Open {
    start: usize,
    column: usize,
    /// 0 for a list item that is no map.
    key_length: usize,
    /// Its value starts on its own line, so the lines below it are not entries.
    is_leaf: bool,
    first_inner: usize,
}

fn is_blank(byte: Option<&u8>) -> bool {
    matches!(byte, None | Some(b' ' | b'\r' | b'\n'))
}

fn spaces(bytes: &[u8]) -> usize {
    let (words, _) = bytes.as_chunks::<8>();
    let mut count = 0;
    for word in words {
        let others = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
        if others != 0 {
            return count + others.trailing_zeros() as usize / 8;
        }
        count += 8;
    }
    count
        + bytes[count..]
            .iter()
            .take_while(|&&byte| byte == b' ')
            .count()
}

/// Inner blocks come before the block that holds them. `None` past the limit on nesting, or if a bare CR
/// ends a line.
pub fn blocks(text: &[u8]) -> Option<Vec<Block>> {
    let (mut blocks, mut open) = (Vec::new(), Vec::<Open>::new());
    let mut close = |entry: Open, end: usize| {
        if end - entry.start < SMALLEST_DIVIDED {
            blocks.truncate(entry.first_inner);
        }
        if entry.key_length > 0 {
            let inner = blocks.len() - entry.first_inner;
            blocks.push(Block {
                range: entry.start..end,
                column: entry.column,
                key_length: entry.key_length,
                inner,
            });
        }
        blocks.len()
    };
    let (mut start, mut closed) = (0, 0);
    for end in memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]) {
        match text[end..] {
            [b'\r', b'\n', ..] => continue,
            [b'\r', ..] => return None,
            _ => {}
        }
        let line = std::mem::replace(&mut start, end + 1);
        let indent = spaces(&text[line..]);
        if line + indent + usize::from(text.get(line + indent) == Some(&b'\r')) >= end {
            continue;
        }
        let is_dash = |at: usize| text.get(at) == Some(&b'-') && is_blank(text.get(at + 1));
        // A list may stand at the indentation of its key.
        let ends = |entry: &mut Open| {
            indent < entry.column
                || indent == entry.column && (entry.is_leaf || !is_dash(line + indent))
        };
        while let Some(entry) = open.pop_if(ends) {
            closed = close(entry, line);
        }
        if open.last().is_some_and(|entry| entry.is_leaf) {
            continue;
        }
        let (mut at, mut dash) = (line + indent, None);
        while is_dash(at) {
            dash = Some(at - line);
            at += 1 + spaces(&text[at + 1..]);
        }
        let rest = text[at.min(end)..end].trim_ascii_end();
        let key_length = rest
            .iter()
            .position(|&byte| byte == b':' || byte <= b' ')
            .unwrap_or(0);
        if rest.first().is_some_and(u8::is_ascii_alphanumeric)
            && rest.get(key_length) == Some(&b':')
            && is_blank(rest.get(key_length + 1))
        {
            open.push(Open {
                start: at,
                column: at - line,
                key_length,
                is_leaf: rest.len() > key_length + 1,
                first_inner: closed,
            });
        } else if let Some(column) = dash.filter(|_| !rest.is_empty()) {
            open.push(Open {
                start: at,
                column,
                key_length: 0,
                is_leaf: true,
                first_inner: closed,
            });
        }
        if open.len() > limits::NESTING {
            return None;
        }
    }
    open.into_iter()
        .rev()
        .for_each(|entry| _ = close(entry, text.len()));
    Some(blocks)
}
