//! One package's part of a catalog, kept compressed until its turn comes.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use super::{CatalogFile, CatalogFiles};
use crate::olm::catalog;
use crate::olm::catalog::providers::Offer;
use crate::system::disk;
use crate::yaml::{File, FilePool, Node};

/// zstd's quickest ordinary level: the text is unpacked again within seconds.
const COMPRESSION_LEVEL: i32 = 1;

pub struct Share {
    /// Empty for the objects that name no package.
    pub package: String,
    /// The images of its bundles.
    pub images: HashSet<String>,
    pub offer: Offer,
    /// One of its files cannot be read, and so may hold any package.
    pub is_broken: bool,
    pieces: Vec<Piece>,
}

/// Consecutive documents of one file.
struct Piece {
    path: String,
    lines_before: usize,
    content: Content,
}

enum Content {
    Compressed(Vec<u8>),
    /// The cause.
    Unreadable(String),
}

impl Share {
    /// Splits the files that `is_wanted` accepts. It is asked before a file is parsed.
    pub fn split(
        catalog: &CatalogFiles,
        files: &[&CatalogFile],
        is_wanted: impl Fn(&File) -> bool + Sync,
    ) -> Vec<Self> {
        let by_file: Vec<Vec<Self>> = files
            .par_iter()
            .map(|entry| {
                let file = catalog.read(entry);
                if is_wanted(&file) {
                    shares_of(&file, entry)
                } else {
                    Vec::new()
                }
            })
            .collect();
        Self::merge(by_file.into_iter().flatten())
    }

    /// One for each package, in name order.
    pub fn merge(shares: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut by_package: BTreeMap<String, Self> = BTreeMap::new();
        for share in shares {
            let merged = by_package
                .entry(share.package.clone())
                .or_insert_with(|| Self::empty(&share.package));
            merged.images.extend(share.images);
            merged.offer.merge(share.offer);
            merged.is_broken |= share.is_broken;
            merged.pieces.extend(share.pieces);
        }
        for share in by_package.values_mut() {
            share
                .pieces
                .sort_by(|left, right| left.path.cmp(&right.path));
        }
        by_package.into_values().collect()
    }

    pub fn empty(package: &str) -> Self {
        Self {
            package: package.to_owned(),
            images: HashSet::new(),
            offer: Offer::default(),
            is_broken: false,
            pieces: Vec::new(),
        }
    }

    pub fn unpack(&self, pool: &FilePool) -> Vec<File> {
        self.pieces.iter().map(|piece| piece.unpack(pool)).collect()
    }
}

fn shares_of(file: &File, entry: &CatalogFile) -> Vec<Share> {
    if let Some(problem) = file.problem() {
        return vec![broken_share(file, entry, &problem.cause)];
    }
    let runs = file.documents().chunk_by(|root| catalog::package_of(*root));
    let runs = runs
        .into_iter()
        .map(|(package, roots)| (package, roots.collect_vec()))
        .collect_vec();
    let mut shares = Vec::new();
    let mut start = 0;
    for (at, (package, roots)) in runs.iter().enumerate() {
        let end = match runs.get(at + 1) {
            Some((_, next)) => start_with_indent(next[0]),
            None => file.text().len(),
        };
        let images = roots
            .iter()
            .filter_map(|root| root.get("image").non_empty());
        let mut offer = Offer::default();
        for &root in roots {
            offer.add(root);
        }
        shares.push(Share {
            offer,
            images: images.map(String::from).collect(),
            pieces: vec![Piece::of(file, start..end)],
            ..Share::empty(package)
        });
        start = end;
    }
    shares
}

fn start_with_indent(root: Node) -> usize {
    root.file.text()[..root.extent().start]
        .trim_end_matches(' ')
        .len()
}

/// The file stays whole, and goes to the package that it starts with, or that its folder is named
/// for.
fn broken_share(file: &File, entry: &CatalogFile, cause: &str) -> Share {
    let folder = entry.below.parent().map(disk::name_of).unwrap_or_default();
    let package = file
        .documents()
        .next()
        .map_or(&*folder, catalog::package_of);
    let mut piece = Piece::of(file, 0..file.text().len());
    // Parsing the text again would not give this problem again.
    if file.text().is_empty() || file.is_malformed() {
        piece.content = Content::Unreadable(cause.to_owned());
    }
    Share {
        is_broken: true,
        pieces: vec![piece],
        ..Share::empty(package)
    }
}

impl Piece {
    fn of(file: &File, range: Range<usize>) -> Self {
        let lines_before = if range.start == 0 {
            0
        } else {
            file.span(range.start, range.start).line_in_text() - 1
        };
        let content = match zstd::encode_all(file.text()[range].as_bytes(), COMPRESSION_LEVEL) {
            Ok(bytes) => Content::Compressed(bytes),
            Err(error) => Content::Unreadable(error.to_string()),
        };
        Self {
            path: file.path.clone(),
            lines_before,
            content,
        }
    }

    fn unpack(&self, pool: &FilePool) -> File {
        let path = self.path.clone();
        let unpacked = match &self.content {
            Content::Compressed(bytes) => zstd::decode_all(&bytes[..]),
            Content::Unreadable(cause) => return File::unreadable(path, cause.clone()),
        };
        let mut file = match unpacked {
            Ok(bytes) => pool.file(path, &bytes),
            Err(error) => File::unreadable(path, error.to_string()),
        };
        file.source.set_lines_before(self.lines_before);
        file
    }
}
