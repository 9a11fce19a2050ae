//! A named text, parsed on first use, and places within it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::builder::Builder;
use super::reuse::Blocks;
use super::tree::{Repeat, Tree};
use super::{Node, Problem};

struct Content {
    text: Arc<String>,
    unreadable: Option<Problem>,
    blocks: Option<Arc<Blocks>>,
    tree: OnceLock<Tree>,
    line_starts: OnceLock<Vec<u32>>,
    measures: [OnceLock<usize>; 3],
}

impl Content {
    fn new(text: String, unreadable: Option<Problem>) -> Self {
        Self {
            text: Arc::new(text),
            unreadable,
            blocks: None,
            tree: OnceLock::new(),
            line_starts: OnceLock::new(),
            measures: Default::default(),
        }
    }

    fn decode(bytes: &[u8]) -> Self {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let unreadable = is_malformed.then(|| {
            Problem::new(
                text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0),
                "the file is not UTF-8 text",
            )
        });
        Self::new(text.into_owned(), unreadable)
    }
}

#[derive(Clone)]
pub struct File {
    /// The name shown to the user.
    pub path: String,
    content: Arc<Content>,
    lines: Lines,
}

/// How the text's lines relate to those of the file that `path` names.
#[derive(Clone)]
enum Lines {
    /// They are its lines, after this many.
    After(usize),
    /// The text is encoded on this line.
    Within(usize),
    RenderedFrom(Arc<File>),
}

impl File {
    fn of(path: String, content: impl Into<Arc<Content>>) -> Self {
        Self {
            path,
            lines: Lines::After(0),
            content: content.into(),
        }
    }

    pub fn new(path: String, bytes: &[u8]) -> Self {
        Self::of(path, Content::decode(bytes))
    }

    pub fn unreadable(path: String, cause: String) -> Self {
        Self::of(
            path,
            Content::new(String::new(), Some(Problem::new(0, cause))),
        )
    }

    pub fn rendered_from(self, template: File) -> Self {
        Self {
            lines: Lines::RenderedFrom(Arc::new(template)),
            ..self
        }
    }

    pub fn after_lines(self, count: usize) -> Self {
        Self {
            lines: Lines::After(count),
            ..self
        }
    }

    pub fn embedded_at(self, line: usize) -> Self {
        Self {
            lines: Lines::Within(line),
            ..self
        }
    }

    /// The same text, with other values for the strings that `replace` answers for.
    pub fn with_scalars(&self, replace: impl Fn(&str) -> Option<String>) -> Self {
        let content = Content::new(self.text().to_owned(), None);
        content
            .tree
            .get_or_init(|| Builder::parse(self.text()).with_scalars(self.text(), replace));
        Self {
            content: content.into(),
            ..self.clone()
        }
    }

    /// For a file whose loss would make an answer wrong.
    pub fn ensure_readable(&self) -> anyhow::Result<()> {
        let Some(problem) = self.problem() else {
            return Ok(());
        };
        anyhow::bail!(
            "{}:{}: {}",
            self.path,
            self.span(problem.offset, problem.offset).line().0,
            problem.cause
        )
    }

    pub fn name(&self) -> &str {
        self.path
            .rsplit(['/', std::path::MAIN_SEPARATOR])
            .next()
            .unwrap_or(&self.path)
    }

    pub fn text(&self) -> &str {
        &self.content.text
    }

    pub(super) fn tree(&self) -> &Tree {
        self.content
            .tree
            .get_or_init(|| match &self.content.unreadable {
                Some(problem) => Tree {
                    problem: Some(problem.clone()),
                    ..Tree::default()
                },
                None => self
                    .content
                    .blocks
                    .as_ref()
                    .and_then(|blocks| blocks.parse(&self.content.text))
                    .unwrap_or_else(|| Builder::parse(self.text())),
            })
    }

    /// The documents that are not empty, up to the first problem.
    pub fn documents(&self) -> impl Iterator<Item = Node<'_>> + Clone {
        self.tree()
            .documents
            .iter()
            .map(|&index| Node::root(self, index))
            .filter(|node| node.exists())
    }

    /// One of three costly measures of the text, taken once for all the files that share it.
    pub fn measure(&self, which: usize, take: fn(&str) -> usize) -> usize {
        *self.content.measures[which].get_or_init(|| take(self.text()))
    }

    /// The last of the measures that have been taken.
    pub fn known_measure(&self) -> Option<usize> {
        self.content
            .measures
            .iter()
            .rev()
            .find_map(OnceLock::get)
            .copied()
    }

    pub fn has_aliases(&self) -> bool {
        self.tree().has_aliases
    }

    pub fn repeats(&self) -> &[Repeat] {
        &self.tree().repeats
    }

    pub fn problem(&self) -> Option<&Problem> {
        self.tree().problem.as_ref()
    }

    pub fn span(&self, start: usize, end: usize) -> Span<'_> {
        let text = self.text();
        let start = text.floor_char_boundary(start);
        Span {
            file: self,
            start,
            end: text.floor_char_boundary(end).max(start),
        }
    }

    pub fn start(&self) -> Span<'_> {
        self.span(0, 0)
    }
}

/// Lets files with the same text share one copy and one tree, and other files the blocks that they have in common.
#[derive(Default)]
pub struct FilePool {
    contents: Mutex<HashMap<u64, Arc<Content>>>,
    blocks: Arc<Blocks>,
}

impl FilePool {
    pub fn file(&self, path: String, bytes: &[u8]) -> File {
        let hash = super::reuse::sample(bytes);
        let lock = || self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(&hash).cloned();
        if let Some(content) =
            known.filter(|content| content.text.as_bytes() == bytes && content.unreadable.is_none())
        {
            return File::of(path, content);
        }
        let file = File::of(
            path,
            Content {
                blocks: Some(self.blocks.clone()),
                ..Content::decode(bytes)
            },
        );
        lock().insert(hash, file.content.clone());
        file
    }
}

#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub file: &'a File,
    pub start: usize,
    pub end: usize,
}

impl<'a> Span<'a> {
    pub fn text(&self) -> &'a str {
        &self.file.text()[self.start..self.end]
    }

    /// The line and column to show, from 1.
    pub fn position(&self) -> (usize, usize) {
        let (line, start) = self.line();
        let column = || self.file.text()[start..self.start].chars().count() + 1;
        match &self.file.lines {
            Lines::After(count) => (count + line, column()),
            Lines::Within(line) => (*line, 1),
            Lines::RenderedFrom(template) => (self.template_line(template.text()), column()),
        }
    }

    /// The line of the template that a rendered span most likely came from: the same text, else the same key.
    fn template_line(&self, template: &str) -> usize {
        let (line, start) = self.line();
        let rendered = self.file.text()[start..]
            .lines()
            .next()
            .unwrap_or("")
            .trim();
        let key = &rendered[..rendered.find(':').map_or(rendered.len(), |at| at + 1)];
        let nth_with = |prefix: &str| {
            let earlier = self
                .file
                .text()
                .lines()
                .take(line - 1)
                .filter(|other| other.trim().starts_with(prefix))
                .count();
            template
                .lines()
                .enumerate()
                .filter(|(_, other)| other.trim().starts_with(prefix))
                .take(earlier + 1)
                .last()
        };
        nth_with(rendered)
            .or_else(|| nth_with(key))
            .map_or(1, |(index, _)| index + 1)
    }

    /// The number of the line that the span starts on, from 1, and that line's offset.
    pub fn line(&self) -> (usize, usize) {
        let content = &self.file.content;
        let starts = content.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', content.text.as_bytes());
            std::iter::once(0)
                .chain(breaks.map(|at| at as u32 + 1))
                .collect()
        });
        let line = starts.partition_point(|&start| start as usize <= self.start);
        (line, starts[line - 1] as usize)
    }
}
