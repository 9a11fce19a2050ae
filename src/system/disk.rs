//! Reads files and folders, within the limits and within the target.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::limits;

/// A folder's entries, in name order.
#[derive(Default)]
pub struct Entries {
    /// Regular files, and links that are not to folders.
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// A walk does not follow these.
    pub folder_links: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
}

impl Entries {
    pub fn of(folder: &Path) -> io::Result<Self> {
        let mut entries = Self::default();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let kind = entry.file_type()?;
            let path = entry.path();
            if is_hidden(&path) {
                entries.hidden.push(path);
            } else if kind.is_dir() {
                entries.folders.push(path);
            } else if kind.is_symlink() && path.is_dir() {
                entries.folder_links.push(path);
            } else if kind.is_file() || kind.is_symlink() {
                entries.files.push(path);
            }
        }
        for list in [
            &mut entries.files,
            &mut entries.folders,
            &mut entries.folder_links,
            &mut entries.hidden,
        ] {
            list.sort_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
        }
        Ok(entries)
    }

    pub fn has_folder(&self, name: &str) -> bool {
        self.folders
            .iter()
            .chain(&self.folder_links)
            .any(|folder| folder.ends_with(name))
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.ends_with(name))
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
            && self.folders.is_empty()
            && self.folder_links.is_empty()
            && self.hidden.is_empty()
    }
}

pub fn is_hidden(path: &Path) -> bool {
    name_of(path).starts_with('.')
}

/// Whether a folder holds other projects' code.
pub fn is_vendored(folder: &Path) -> bool {
    folder.ends_with("vendor") || folder.ends_with("node_modules")
}

pub fn too_deep() -> String {
    format!(
        "folders are nested past the limit of {} levels",
        limits::FOLDER_DEPTH
    )
}

/// `path` itself if it is a file, else the files below it, in the folders whose names `enter`
/// accepts.
pub fn files_under(path: &Path, enter: impl Fn(&str) -> bool) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    let mut pending = vec![(path.to_owned(), 0)];
    while let Some((folder, depth)) = pending.pop() {
        ensure!(depth <= limits::FOLDER_DEPTH, too_deep());
        let entries = Entries::of(&folder).with_context(|| folder.display().to_string())?;
        files.extend(entries.files);
        // In reverse, so that they come off the stack in name order.
        for child in entries.folders.into_iter().rev() {
            if !is_vendored(&child) && enter(&name_of(&child)) {
                pending.push((child, depth + 1));
            }
        }
    }
    Ok(files)
}

/// The last part of the path; empty for `.` and `..`.
pub fn name_of(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// The last part of the path, also when it is typed as `.` or `..`.
pub fn real_name(path: &Path) -> String {
    match path.file_name() {
        Some(name) => name.to_string_lossy().into_owned(),
        None => name_of(&real_path(path)).into_owned(),
    }
}

/// The path with every link and `..` resolved, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    match (path.parent(), path.file_name()) {
        (Some(_), Some(name)) => real_path(&above(path)).join(name),
        _ => path.into(),
    }
}

/// The folder above, spelt from `path` as it was typed.
pub fn above(path: &Path) -> PathBuf {
    if path == Path::new(".") {
        return "..".into();
    }
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(_)) if parent.as_os_str().is_empty() => ".".into(),
        (Some(parent), Some(_)) => parent.into(),
        _ => path.join(".."),
    }
}

/// `folder/name`, with no leading `./`.
pub fn beneath(folder: &Path, name: &str) -> PathBuf {
    if folder == Path::new(".") {
        name.into()
    } else {
        folder.join(name)
    }
}

/// Refuses a link that leads out of `root`. A pull request may hold a link to any file of the
/// machine, whose lines a report would then quote.
pub fn check_link(path: &Path, root: &Path) -> io::Result<()> {
    if path == root || !path.is_symlink() {
        return Ok(());
    }
    let destination = path.canonicalize()?;
    if !destination.starts_with(root.canonicalize()?) {
        return Err(io::Error::other(
            "it is a link that leads out of the target",
        ));
    }
    if !destination.is_file() && !destination.is_dir() {
        return Err(io::Error::other(
            "it is a link to something that is not a file",
        ));
    }
    Ok(())
}

/// `expected` is the size that the reader claims, and `what` names it in the error.
pub fn read_limited(
    reader: impl Read,
    expected: u64,
    limit: u64,
    what: &str,
) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fill(&mut bytes, reader, expected, limit, what)?;
    Ok(bytes)
}

fn fill(
    bytes: &mut Vec<u8>,
    reader: impl Read,
    expected: u64,
    limit: u64,
    what: &str,
) -> io::Result<()> {
    bytes.clear();
    if expected <= limit {
        // One byte more lets the read find the end without growing the buffer.
        bytes.reserve_exact(expected as usize + 1);
        reader.take(limit + 1).read_to_end(bytes)?;
    }
    if expected.max(bytes.len() as u64) > limit {
        return Err(io::Error::other(limits::too_large(what, limit)));
    }
    Ok(())
}

pub fn read(path: &Path, root: &Path) -> io::Result<Vec<u8>> {
    read_up_to(path, root, limits::FILE_BYTES)
}

pub fn read_up_to(path: &Path, root: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    read_into(&mut bytes, path, root, limit)?;
    Ok(bytes)
}

pub fn read_into(bytes: &mut Vec<u8>, path: &Path, root: &Path, limit: u64) -> io::Result<()> {
    check_link(path, root)?;
    let file = fs::File::open(path)?;
    fill(bytes, &file, file.metadata()?.len(), limit, "the file")
}
