//! A text that is parsed on first use.

use std::sync::{Arc, OnceLock};

use super::builder::Builder;
use super::reuse::Blocks;
use super::tree::{Repeat, Tree};
use super::{Node, Problem};
use crate::text::Source;

/// Cheap to clone: copies share the text and the tree.
#[derive(Clone)]
pub struct File {
    pub source: Source,
    pub(super) parsed: Arc<Parsed>,
}

#[derive(Default)]
pub(super) struct Parsed {
    tree: OnceLock<Tree>,
    /// What the files of its pool have parsed so far.
    blocks: Option<Arc<Blocks>>,
    /// The file before any of its strings were replaced.
    written: Option<File>,
}

impl std::ops::Deref for File {
    type Target = Source;

    fn deref(&self) -> &Source {
        &self.source
    }
}

impl File {
    pub fn new(path: String, bytes: &[u8]) -> Self {
        Self {
            source: Source::new(path, bytes),
            parsed: Arc::default(),
        }
    }

    pub(super) fn sharing(blocks: Arc<Blocks>, path: String, bytes: &[u8]) -> Self {
        let parsed = Parsed {
            blocks: Some(blocks),
            ..Parsed::default()
        };
        Self {
            source: Source::new(path, bytes),
            parsed: Arc::new(parsed),
        }
    }

    pub fn unreadable(path: String, cause: String) -> Self {
        let parsed = Parsed {
            tree: failed(Problem::new(0, cause)).into(),
            ..Parsed::default()
        };
        Self {
            source: Source::new(path, b""),
            parsed: Arc::new(parsed),
        }
    }

    /// The same text, with other values for the strings that `replace` answers for. It is asked
    /// only about text that holds a `$`, a piece at a time.
    pub fn with_scalars(&self, replace: impl Fn(&str) -> Option<String>) -> Self {
        let tree = Builder::parse(self.text()).with_scalars(self.text(), replace);
        let parsed = Parsed {
            tree: tree.into(),
            blocks: None,
            written: Some(self.clone()),
        };
        Self {
            source: self.source.clone(),
            parsed: Arc::new(parsed),
        }
    }

    /// The file with every string as its text has it.
    pub fn as_written(&self) -> &File {
        self.parsed.written.as_ref().unwrap_or(self)
    }

    /// For a file whose loss would make an answer wrong.
    pub fn ensure_readable(&self) -> anyhow::Result<()> {
        let Some(problem) = self.problem() else {
            return Ok(());
        };
        let line = self.span(problem.offset, problem.offset).position().line;
        anyhow::bail!("{}:{line}: {}", self.path, problem.cause)
    }

    pub(super) fn tree(&self) -> &Tree {
        self.parsed.tree.get_or_init(|| self.parse())
    }

    fn parse(&self) -> Tree {
        if self.is_malformed() {
            let offset = self.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            return failed(Problem::new(offset, "the file is not UTF-8 text"));
        }
        if let Some(blocks) = &self.parsed.blocks
            && let Some(tree) = blocks.parse(self.shared_text())
        {
            return tree;
        }
        Builder::parse(self.text())
    }

    /// The documents that are not empty, up to the first problem.
    pub fn documents(&self) -> impl Iterator<Item = Node<'_>> + Clone {
        let roots = self
            .tree()
            .documents
            .iter()
            .map(|&index| Node::root(self, index));
        roots.filter(|node| node.exists())
    }

    /// The first document, which is absent if there is none.
    pub fn root(&self) -> Node<'_> {
        self.documents().next().unwrap_or(Node::absent(self))
    }

    /// The line that the parser stopped at. Unlike its message, this can never be reworded.
    pub fn problem_line(&self) -> &str {
        let offset = self.problem().map_or(0, |problem| problem.offset);
        self.span(offset, offset).line_text().trim()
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
}

fn failed(problem: Problem) -> Tree {
    Tree {
        problem: Some(problem),
        ..Tree::default()
    }
}
