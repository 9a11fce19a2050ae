//! File-based catalogs, split by package so that only a few packages are in memory at a time.

pub mod embedded;
mod index_ignore;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use crate::limits;
use crate::olm::catalog::{self, CatalogInput};
use crate::registry::{Archive, Layers};
use crate::system::disk;
use crate::yaml::{File, FilePool};

pub const SQLITE: &str = "it is an old SQLite catalog, which olmscan does not read; \
                          convert it with `opm migrate CATALOG FOLDER`, and check that folder";

/// One catalog or template.
pub struct Origin {
    pub source: String,
    /// Tells it from a package's other catalogs, wherever the checkout is: `v4.20`, or a template's file name.
    pub label: String,
    /// Whether bundles that are only named may be pulled without `--pull`.
    pub is_remote: bool,
    /// Other images that came with it.
    pub archive: Option<Arc<Archive>>,
    /// Otherwise it is read only for its edges.
    pub is_judged: bool,
    /// With `--since`: its text before the change. Only the bundles that this does not name are judged.
    pub before: Option<String>,
}

/// Consecutive documents of one file, compressed.
struct Piece {
    path: String,
    lines_before: usize,
    text: Result<Vec<u8>, String>,
}

/// One package's part of a catalog.
pub struct Share {
    pub origin: Arc<Origin>,
    pub package: String,
    /// The images of its bundles.
    pub images: HashSet<String>,
    pieces: Vec<Piece>,
}

impl Share {
    pub fn unpack(&self, pool: &FilePool) -> CatalogInput {
        let files = self.pieces.iter().map(|piece| {
            let text = piece
                .text
                .as_ref()
                .map_err(String::clone)
                .and_then(|packed| {
                    zstd::decode_all(&packed[..]).map_err(|error| error.to_string())
                });
            match text {
                Ok(bytes) => {
                    let mut file = pool.file(piece.path.clone(), &bytes);
                    file.source.set_lines_before(piece.lines_before);
                    file
                }
                Err(cause) => File::unreadable(piece.path.clone(), cause),
            }
        });
        CatalogInput {
            source: self.origin.source.clone(),
            label: self.origin.label.clone(),
            other_labels: Vec::new(),
            package: self.package.clone(),
            files: files.collect(),
        }
    }
}

/// A catalog's folder, or one file.
pub fn from_disk(root: &Path, origin: Origin) -> Result<Vec<Share>> {
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .max_depth(Some(limits::FOLDER_DEPTH + 1))
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let mut paths: Vec<PathBuf> = Vec::new();
    for entry in walk {
        let entry = entry?;
        ensure!(
            entry.depth() <= limits::FOLDER_DEPTH,
            "folders are nested past the limit of {} levels",
            limits::FOLDER_DEPTH
        );
        if entry.path().is_file() || entry.depth() > 0 && entry.path_is_symlink() {
            paths.push(entry.into_path());
        }
    }
    let names = paths.iter().map(|path| {
        (
            path.display().to_string(),
            path.strip_prefix(root)
                .unwrap_or(path)
                .display()
                .to_string(),
        )
    });
    split(origin, names.collect(), |path| {
        disk::read_up_to(Path::new(path), root, limits::CATALOG_FILE_BYTES)
            .map_err(|error| error.to_string())
    })
}

pub fn from_image(folder: &str, layers: &Layers, origin: Origin) -> Result<Vec<Share>> {
    let prefix = format!("{}/", origin.source);
    let names = layers
        .paths_under(folder)
        .map(|(path, below)| (format!("{prefix}{path}"), below.to_owned()))
        .collect();
    split(origin, names, |path| {
        Ok(layers.content(&path[prefix.len()..])?.into_owned())
    })
}

/// `names` has each file's path as it is shown, and from the catalog's root.
fn split(
    origin: Origin,
    mut names: Vec<(String, String)>,
    read: impl Fn(&str) -> Result<Vec<u8>, String> + Sync,
) -> Result<Vec<Share>> {
    names.sort();
    index_ignore::apply(&mut names, &read)?;
    let pieces: Vec<_> = names
        .par_iter()
        .flat_map_iter(|(path, below)| {
            let file = read(path).map_or_else(
                |cause| File::unreadable(path.clone(), cause),
                |bytes| FilePool::default().file(path.clone(), &bytes),
            );
            pieces_of(&file, below.rsplit('/').nth(1).unwrap_or(""))
        })
        .collect();
    ensure!(!pieces.is_empty(), "the catalog holds nothing to check");
    let (origin, mut shares) = (Arc::new(origin), BTreeMap::new());
    for (package, images, piece) in pieces {
        let empty = || Share {
            origin: origin.clone(),
            package: package.clone(),
            images: HashSet::new(),
            pieces: Vec::new(),
        };
        let share = shares.entry(package.clone()).or_insert_with(empty);
        share.images.extend(images);
        share.pieces.push(piece);
    }
    Ok(shares.into_values().collect())
}

/// A file that cannot be read stays whole, and goes to the package that it starts with, or that its folder is named for.
fn pieces_of(file: &File, folder: &str) -> Vec<(String, Vec<String>, Piece)> {
    let piece = |range: std::ops::Range<usize>| Piece {
        path: file.path.clone(),
        lines_before: file.span(range.start, range.start).line_in_text() - 1,
        text: zstd::encode_all(file.text()[range].as_bytes(), 1).map_err(|error| error.to_string()),
    };
    if let Some(problem) = file.problem() {
        let package = file
            .documents()
            .next()
            .map_or(folder, catalog::package_of)
            .to_owned();
        let whole = piece(0..file.text().len());
        let is_text = !file.text().is_empty() && !file.text().contains(char::REPLACEMENT_CHARACTER);
        return vec![(
            package,
            Vec::new(),
            if is_text {
                whole
            } else {
                Piece {
                    text: Err(problem.cause.clone()),
                    ..whole
                }
            },
        )];
    }
    let runs = file.documents().chunk_by(|root| catalog::package_of(*root));
    let runs = runs
        .into_iter()
        .map(|(package, roots)| (package, roots.collect_vec()))
        .collect_vec();
    let starts = runs.iter().skip(1).map(|(_, roots)| {
        let start = roots[0].extent().start;
        file.text()[..start].trim_end_matches(' ').len()
    });
    let bounds = [0]
        .into_iter()
        .chain(starts)
        .chain([file.text().len()])
        .tuple_windows();
    let pieces = runs
        .iter()
        .zip(bounds)
        .map(|((package, roots), (start, end))| {
            let images = roots
                .iter()
                .filter_map(|root| root.get("image").non_empty())
                .map(String::from);
            (package.to_string(), images.collect(), piece(start..end))
        });
    pieces.collect()
}
