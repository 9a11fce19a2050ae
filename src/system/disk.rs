//! Reads files and folders, within the limits and within the target.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::limits;

/// A folder's entries, in name order.
#[derive(Default)]
pub struct Listing {
    /// Regular files, and links that are not to folders.
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// A walk does not follow these.
    pub folder_links: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
}

impl Listing {
    pub fn of(folder: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (kind, path) = (entry.file_type()?, entry.path());
            match kind {
                _ if name_of(&path).starts_with('.') => listing.hidden.push(path),
                _ if kind.is_dir() => listing.folders.push(path),
                _ if kind.is_symlink() && path.is_dir() => listing.folder_links.push(path),
                _ if kind.is_file() || kind.is_symlink() => listing.files.push(path),
                _ => {}
            }
        }
        for list in [
            &mut listing.files,
            &mut listing.folders,
            &mut listing.hidden,
        ] {
            list.sort_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
        }
        Ok(listing)
    }

    pub fn has_folder(&self, name: &str) -> bool {
        self.folders
            .iter()
            .chain(&self.folder_links)
            .any(|folder| name_of(folder) == name)
    }
}

/// Whether a folder holds other projects' code.
pub fn is_vendored(folder: &Path) -> bool {
    ["vendor", "node_modules"].contains(&name_of(folder))
}

/// `path` itself if it is a file, else the files below it, in the folders whose names `enter` accepts.
pub fn files_under(path: &Path, enter: impl Fn(&str) -> bool) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let (mut files, mut folders) = (Vec::new(), vec![(path.to_owned(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        anyhow::ensure!(
            depth <= limits::FOLDER_DEPTH,
            "folders are nested past the limit of {} levels",
            limits::FOLDER_DEPTH
        );
        let listing =
            anyhow::Context::with_context(Listing::of(&folder), || folder.display().to_string())?;
        files.extend(listing.files);
        let children = listing
            .folders
            .into_iter()
            .rev()
            .filter(|child| !is_vendored(child) && enter(name_of(child)));
        folders.extend(children.map(|child| (child, depth + 1)));
    }
    Ok(files)
}

pub fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or("")
}

/// The folder above, spelt from `path` as it was typed.
pub fn above(path: &Path) -> PathBuf {
    match path.parent().filter(|_| path.file_name().is_some()) {
        Some(parent) if parent.as_os_str().is_empty() => ".".into(),
        Some(parent) => parent.into(),
        None if path == Path::new(".") => "..".into(),
        None => path.join(".."),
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

/// A pull request may hold a link to any file of the machine, whose lines a report would then quote.
pub fn check_link(path: &Path, root: &Path) -> io::Result<()> {
    if path.is_symlink() && path != root {
        let target = path.canonicalize()?;
        if !target.starts_with(root.canonicalize()?) {
            return Err(io::Error::other(
                "it is a link that leads out of the target",
            ));
        }
        if !target.is_file() && !target.is_dir() {
            return Err(io::Error::other(
                "it is a link to something that is not a file",
            ));
        }
    }
    Ok(())
}

pub fn read_limited(
    reader: impl Read,
    expected: u64,
    limit: u64,
    what: &str,
) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fill(&mut bytes, reader, expected, limit, what).map(|()| bytes)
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
    read_into(&mut bytes, path, root, limit).map(|()| bytes)
}

pub fn read_into(bytes: &mut Vec<u8>, path: &Path, root: &Path, limit: u64) -> io::Result<()> {
    check_link(path, root)?;
    let file = fs::File::open(path)?;
    fill(bytes, &file, file.metadata()?.len(), limit, "the file")
}

pub fn is_sqlite(path: &Path) -> bool {
    let mut start = [0; 16];
    path.is_file()
        && fs::File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok()
        && start == *b"SQLite format 3\0"
}

/// The last part of the path, also when it is typed as `.` or `..`.
pub fn real_name(path: &Path) -> String {
    match name_of(path) {
        "" => name_of(&path.canonicalize().unwrap_or_default()).to_owned(),
        name => name.to_owned(),
    }
}

/// The path with every link and `..` resolved, or if it does not exist, made absolute.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize()
        .or_else(|_| std::path::absolute(path))
        .unwrap_or_else(|_| path.into())
}
