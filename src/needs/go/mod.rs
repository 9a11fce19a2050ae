//! Reads Go source with tree-sitter.
//!
//! Nothing is compiled or type-checked. A name is followed only where the source leaves no doubt,
//! and what cannot be worked out is counted rather than guessed.

mod declarations;
mod file;
mod literals;
mod markers;
mod syntax;
mod types;
mod values;
mod watches;

use std::collections::HashMap;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Creations, GoFile, Needs};
use file::ParsedFile;

/// A file that is parsed when it is first needed. Most hold nothing of interest, and a search of
/// the text tells that far sooner than a parse.
struct LazyFile<'a> {
    source: &'a GoFile,
    parsed: OnceLock<Option<ParsedFile<'a>>>,
}

impl<'a> LazyFile<'a> {
    fn mentions(&self, word: &str) -> bool {
        self.source.file.text().contains(word)
    }

    fn parsed(&self) -> Option<&ParsedFile<'a>> {
        let parsed = self.parsed.get_or_init(|| ParsedFile::parse(self.source));
        parsed.as_ref()
    }
}

/// The Go files of an operator, and of the libraries that declare its types and constants.
pub struct Program<'a> {
    files: Vec<LazyFile<'a>>,
    /// The indexes in `files` of each package's files, by import path.
    packages: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Program<'a> {
    pub fn parse(sources: &'a [GoFile]) -> Self {
        let mut files = Vec::with_capacity(sources.len());
        let mut packages: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, source) in sources.iter().enumerate() {
            packages.entry(&source.package).or_default().push(index);
            files.push(LazyFile {
                source,
                parsed: OnceLock::new(),
            });
        }
        Self { files, packages }
    }

    /// The permissions that the program's markers ask for and that its watches need.
    pub fn needs(&self) -> Needs {
        let mut found = Needs::default();
        for file in self.own_files_mentioning("kubebuilder:rbac") {
            markers::collect(file, &mut found);
        }
        for file in self.own_files_mentioning("sigs.k8s.io/controller-runtime") {
            watches::collect(self, file, &mut found);
        }
        found
    }

    /// The rules that the program puts into the roles that it creates.
    pub fn creations(&self) -> Creations {
        let mut found = Creations::default();
        for file in self.own_files_mentioning("PolicyRule") {
            literals::collect(self, file, &mut found);
        }
        found
    }

    /// The files whose text holds `word`, in order, leaving out those of libraries.
    fn own_files_mentioning(&self, word: &str) -> Vec<&ParsedFile<'a>> {
        self.files
            .par_iter()
            .filter(|file| !file.source.is_library && file.mentions(word))
            .filter_map(LazyFile::parsed)
            .collect()
    }

    /// The files of one package whose text holds `word`.
    fn package_files_mentioning(
        &self,
        package: &str,
        word: &str,
    ) -> impl Iterator<Item = &ParsedFile<'a>> {
        let indexes = self.packages.get(package).map_or(&[][..], Vec::as_slice);
        indexes
            .iter()
            .map(|&index| &self.files[index])
            .filter(move |file| file.mentions(word))
            .filter_map(LazyFile::parsed)
    }
}
