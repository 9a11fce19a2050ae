//! Finds the line that an offset lies on.

use memchr::{memchr_iter, memrchr};

/// Counting the line feeds in this many bytes takes less time than formatting one finding.
const CHUNK_BYTES: usize = 4096;

/// Most texts are asked about once or twice. Counting line feeds is far quicker than listing them,
/// so only the start of each chunk is noted.
pub struct LineIndex {
    chunk_starts: Vec<Line>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// From 1.
    pub number: usize,
    /// The offset of its first byte.
    pub start: usize,
}

impl Line {
    /// The line that `text[to]` lies on, given that `text[from]` lies on this one.
    fn advanced(self, text: &[u8], from: usize, to: usize) -> Self {
        let passed = &text[from..to];
        match memrchr(b'\n', passed) {
            Some(last_break) => Self {
                number: self.number + memchr_iter(b'\n', passed).count(),
                start: from + last_break + 1,
            },
            None => self,
        }
    }
}

impl LineIndex {
    pub fn of(text: &str) -> Self {
        let mut line = Line {
            number: 1,
            start: 0,
        };
        let mut chunk_starts = vec![line];
        for end in (CHUNK_BYTES..=text.len()).step_by(CHUNK_BYTES) {
            line = line.advanced(text.as_bytes(), end - CHUNK_BYTES, end);
            chunk_starts.push(line);
        }
        Self { chunk_starts }
    }

    /// `text` is the one that was indexed. `offset` may be its length.
    pub fn line_at(&self, text: &str, offset: usize) -> Line {
        let chunk = offset / CHUNK_BYTES;
        self.chunk_starts[chunk].advanced(text.as_bytes(), chunk * CHUNK_BYTES, offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_is_on_the_line_that_a_walk_from_the_top_gives() {
        // Lines that are empty, that end a chunk, that start one, and that span several.
        let lengths = [0, CHUNK_BYTES - 2, 0, 7, 3 * CHUNK_BYTES - 10, 0];
        let lines = lengths.map(|length| "x".repeat(length) + "\n").concat();
        for text in ["", &lines, &lines[..2 * CHUNK_BYTES]] {
            let index = LineIndex::of(text);
            let mut expected = Line {
                number: 1,
                start: 0,
            };
            for offset in 0..=text.len() {
                assert_eq!(index.line_at(text, offset), expected, "at {offset}");
                if text[offset..].starts_with('\n') {
                    expected.number += 1;
                    expected.start = offset + 1;
                }
            }
        }
    }
}
