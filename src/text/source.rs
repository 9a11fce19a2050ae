//! A text with the name that users know it by.

use std::sync::{Arc, OnceLock};

use super::Span;
use super::line_index::{Line, LineIndex};

/// Cheap to clone: copies share the text.
#[derive(Clone)]
pub struct Source {
    /// The name shown to the user.
    pub path: String,
    content: Arc<Content>,
    pub(super) lines: Lines,
}

struct Content {
    text: Arc<String>,
    is_malformed: bool,
    line_index: OnceLock<LineIndex>,
}

/// How the text's lines relate to those of the file that `path` names.
#[derive(Clone)]
pub(super) enum Lines {
    /// They are its lines, after this many.
    After(usize),
    /// The whole text is encoded on this line.
    Within(usize),
    /// The file is a template, and the text is what it renders.
    RenderedFrom(Arc<Source>),
}

impl Source {
    pub fn new(path: String, bytes: &[u8]) -> Self {
        let (text, _encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let content = Content {
            text: Arc::new(text.into_owned()),
            is_malformed,
            line_index: OnceLock::new(),
        };
        Self {
            path,
            content: Arc::new(content),
            lines: Lines::After(0),
        }
    }

    /// The same text, as the whole of another file.
    pub fn copied_to(&self, path: String) -> Self {
        Self {
            path,
            content: self.content.clone(),
            lines: Lines::After(0),
        }
    }

    pub fn set_rendered_from(&mut self, template: Source) {
        self.lines = Lines::RenderedFrom(Arc::new(template));
    }

    pub fn set_lines_before(&mut self, count: usize) {
        self.lines = Lines::After(count);
    }

    pub fn set_embedded_at(&mut self, line: usize) {
        self.lines = Lines::Within(line);
    }

    /// The last part of the path.
    pub fn name(&self) -> &str {
        let separator = std::path::MAIN_SEPARATOR as u8;
        match memchr::memrchr2(b'/', separator, self.path.as_bytes()) {
            Some(last) => &self.path[last + 1..],
            None => &self.path,
        }
    }

    #[inline]
    pub fn text(&self) -> &str {
        &self.content.text
    }

    pub fn shared_text(&self) -> &Arc<String> {
        &self.content.text
    }

    /// Whether some of the bytes were not text.
    pub fn is_malformed(&self) -> bool {
        self.content.is_malformed
    }

    #[inline]
    pub fn span(&self, start: usize, end: usize) -> Span<'_> {
        let start = self.text().floor_char_boundary(start);
        let end = self.text().floor_char_boundary(end).max(start);
        Span {
            source: self,
            start,
            end,
        }
    }

    pub fn start(&self) -> Span<'_> {
        self.span(0, 0)
    }

    pub(super) fn line_at(&self, offset: usize) -> Line {
        let text = self.text();
        let index = self.content.line_index.get_or_init(|| LineIndex::of(text));
        index.line_at(text, offset)
    }
}
