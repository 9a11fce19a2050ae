//! Reads Go source with tree-sitter.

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
use syntax::Unit;

pub struct Program<'a> {
    files: Vec<(&'a GoFile, OnceLock<Option<Unit<'a>>>)>,
    packages: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Program<'a> {
    /// Files are parsed when they are first needed; most hold nothing of interest.
    pub fn parse(files: &'a [GoFile]) -> Self {
        let mut packages: HashMap<_, Vec<_>> = HashMap::new();
        for (at, file) in files.iter().enumerate() {
            packages.entry(file.package.as_str()).or_default().push(at);
        }
        Self {
            files: files.iter().map(|file| (file, OnceLock::new())).collect(),
            packages,
        }
    }

    fn unit(&self, at: usize) -> Option<&Unit<'a>> {
        let (file, unit) = &self.files[at];
        unit.get_or_init(|| Unit::parse(file)).as_ref()
    }

    /// The given files that hold `word`.
    fn mentioning(&self, word: &str) -> Vec<&Unit<'a>> {
        let is_wanted = |file: &GoFile| !file.is_library && file.file.text().contains(word);
        (0..self.files.len())
            .into_par_iter()
            .filter(|&at| is_wanted(self.files[at].0))
            .filter_map(|at| self.unit(at))
            .collect()
    }

    /// The files of a package that hold `word`.
    fn in_package(&self, package: &str, word: &str) -> impl Iterator<Item = &Unit<'a>> {
        let files = self.packages.get(package).into_iter().flatten();
        files
            .filter(move |&&at| self.files[at].0.file.text().contains(word))
            .filter_map(|&at| self.unit(at))
    }

    pub fn needs(&self) -> Needs {
        let mut found = Needs::default();
        self.mentioning("kubebuilder:rbac")
            .into_iter()
            .for_each(|unit| markers::collect(unit, &mut found));
        self.mentioning("sigs.k8s.io/controller-runtime")
            .into_iter()
            .for_each(|unit| watches::collect(self, unit, &mut found));
        found
    }

    pub fn creations(&self) -> Creations {
        let mut found = Creations::default();
        self.mentioning("PolicyRule")
            .into_iter()
            .for_each(|unit| literals::collect(self, unit, &mut found));
        found
    }
}
