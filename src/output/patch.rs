//! The edits of `--fix --dry-run`, as a patch that `git apply` takes.

use std::path::{Path, PathBuf};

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
        let mut text = String::new();
        for (rewrite, file) in rewrites.iter().zip(&files) {
            let name = file.strip_prefix(base).unwrap_or(file).to_string_lossy();
            let diff = similar::TextDiff::from_lines(&rewrite.old, &rewrite.new);
            text += &diff
                .unified_diff()
                .header(&quoted("a/", &name), &quoted("b/", &name))
                .to_string();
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

/// Git reads a name with odd characters as a C string, which also keeps it on one line.
fn quoted(side: &str, name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-+@".contains(&byte);
    if name.bytes().all(is_plain) {
        return format!("{side}{name}");
    }
    let mut text = format!("\"{side}");
    for byte in name.bytes() {
        if is_plain(byte) {
            text.push(char::from(byte));
        } else {
            text += &format!("\\{byte:03o}");
        }
    }
    text + "\""
}
