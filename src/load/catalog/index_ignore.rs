//! `.indexignore` files, which leave paths out of a catalog by the rules of `.gitignore`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::CatalogFile;
use crate::text::decode;

pub const INDEX_IGNORE: &str = ".indexignore";

struct Patterns {
    /// From the catalog's root.
    folder: PathBuf,
    matcher: Gitignore,
}

/// Takes out the `.indexignore` files, and what they leave out.
pub fn apply(
    files: &mut Vec<CatalogFile>,
    read: impl Fn(&CatalogFile) -> Result<Vec<u8>, String>,
) -> Result<()> {
    let mut all = Vec::new();
    for file in files.extract_if(.., |file| file.below.ends_with(INDEX_IGNORE)) {
        let bytes = read(&file).map_err(|cause| anyhow!("{}: {cause}", file.shown))?;
        let mut builder = GitignoreBuilder::new(".");
        for line in decode(&bytes).lines() {
            builder
                .add_line(None, line)
                .with_context(|| file.shown.clone())?;
        }
        all.push(Patterns {
            folder: file.below.parent().unwrap_or(Path::new("")).to_owned(),
            matcher: builder.build()?,
        });
    }
    // The deepest file that has something to say decides.
    all.sort_by_key(|patterns| Reverse(patterns.folder.components().count()));
    files.retain(|file| {
        let is_left_out = is_ignored(&file.below, &all);
        if is_left_out {
            log::info!(
                "{}: no part of the catalog, since {INDEX_IGNORE} leaves it out",
                file.shown
            );
        }
        !is_left_out
    });
    Ok(())
}

fn is_ignored(path: &Path, deepest_first: &[Patterns]) -> bool {
    for patterns in deepest_first {
        let Ok(below) = path.strip_prefix(&patterns.folder) else {
            continue;
        };
        match patterns.matcher.matched_path_or_any_parents(below, false) {
            Match::Ignore(_) => return true,
            Match::Whitelist(_) => return false,
            Match::None => {}
        }
    }
    false
}
