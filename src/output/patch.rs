//! The edits of `--fix --dry-run`, as a patch that `git apply` takes.

use std::path::{Path, PathBuf};

use diffy::{DiffOptions, PatchFormatter};

use crate::scan::fix::Rewrite;
use crate::system::disk;

pub struct Patch {
    pub text: String,
    /// Where to apply it, if not in the working folder.
    pub elsewhere: Option<PathBuf>,
}

impl Patch {
    /// `git apply` refuses an absolute path, a `..` and a link, so each file is named by its real
    /// path from a folder that holds them all.
    pub fn of(rewrites: &[Rewrite]) -> Self {
        let here = disk::real_path(Path::new("."));
        let files: Vec<_> = rewrites
            .iter()
            .map(|rewrite| disk::real_path(Path::new(&rewrite.path)))
            .collect();
        let base = base_folder(&here, &files);
        // As git writes it, an empty line of context keeps its leading space.
        let formatter = PatchFormatter::new().suppress_blank_empty(false);
        let mut text = String::new();
        for (rewrite, file) in rewrites.iter().zip(&files) {
            let name = file.strip_prefix(base).unwrap_or(file).to_string_lossy();
            let patch = DiffOptions::new()
                .set_original_filename(format!("a/{name}"))
                .set_modified_filename(format!("b/{name}"))
                .create_patch(&rewrite.old, &rewrite.new);
            text += &formatter.fmt_patch(&patch).to_string();
        }
        Self {
            text,
            elsewhere: (base != here).then(|| base.to_owned()),
        }
    }
}

/// The working folder, else the top of the files' work tree, else the nearest folder above.
fn base_folder<'a>(here: &'a Path, files: &'a [PathBuf]) -> &'a Path {
    if holds_all(here, files) {
        return here;
    }
    let mut above_files = files[0].ancestors().skip(1);
    let work_tree =
        above_files.find(|folder| holds_all(folder, files) && folder.join(".git").exists());
    work_tree
        .or_else(|| here.ancestors().find(|folder| holds_all(folder, files)))
        .unwrap_or(here)
}

fn holds_all(folder: &Path, files: &[PathBuf]) -> bool {
    files.iter().all(|file| file.starts_with(folder))
}
