//! The files of an archive, which is a folder or a tar file.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use tempfile::SpooledTempFile;

use crate::limits;
use crate::registry::path::normalize;
use crate::registry::tarball::{self, EntryLimits, NameLimit, SizeLimited};

/// The copy of a larger file goes to a temporary file.
const COPY_BYTES_IN_MEMORY: usize = limits::MIB as usize;

/// Gives an archive's files by name, in any order and to any thread.
pub enum ArchiveFiles {
    Folder(PathBuf),
    Tar(IndexedTar),
}

/// An uncompressed tar file, and where each of its files lies.
pub struct IndexedTar {
    file: Mutex<File>,
    /// By normalized path.
    extents: HashMap<String, Extent>,
}

/// Where a file's content lies in a tar file.
#[derive(Clone, Copy)]
struct Extent {
    start: u64,
    size: u64,
}

/// `docker save` writes a layer that several images share once, and links to it.
struct Link {
    path: String,
    target: String,
}

impl ArchiveFiles {
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self::Folder(path.to_owned()));
        }
        let file = open_uncompressed(path)?;
        Ok(Self::Tar(IndexedTar {
            extents: index(&file)?,
            file: Mutex::new(file),
        }))
    }

    /// A private copy of a file of at most `limit` bytes, which cannot change once it is verified.
    pub fn copy_of(&self, name: &str, limit: u64) -> Result<SpooledTempFile> {
        let name = normalize(name).context("a path leads out of the archive")?;
        let mut copy = tempfile::spooled_tempfile(COPY_BYTES_IN_MEMORY);
        // One more byte tells a file that is over the limit from one that is just at it.
        let most_bytes = limit + 1;
        let size = match self {
            Self::Folder(root) => {
                let file = open_in_folder(root, &name)?;
                io::copy(&mut file.take(most_bytes), &mut copy)?
            }
            Self::Tar(tar) => tar.copy(&name, most_bytes, &mut copy)?,
        };
        ensure!(size <= limit, limits::too_large(&name, limit));
        copy.rewind()?;
        Ok(copy)
    }
}

impl IndexedTar {
    /// Returns how many bytes were copied.
    fn copy(&self, name: &str, most_bytes: u64, into: &mut impl Write) -> Result<u64> {
        let extent = self
            .extents
            .get(name)
            .with_context(|| format!("the archive has no {name}"))?;
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(extent.start))?;
        let mut content = (&*file).take(extent.size.min(most_bytes));
        Ok(io::copy(&mut content, into)?)
    }
}

/// Refuses a link that leads out of `root`, and a device or a pipe.
fn open_in_folder(root: &Path, name: &str) -> Result<File> {
    let path = root
        .join(name)
        .canonicalize()
        .with_context(|| name.to_owned())?;
    ensure!(
        path.starts_with(root.canonicalize()?) && path.is_file(),
        "{name} is not a file of the layout"
    );
    Ok(File::open(path)?)
}

/// There is no seeking in a compressed file, so one is first unpacked into a temporary file.
fn open_uncompressed(path: &Path) -> Result<File> {
    let mut file = File::open(path)?;
    let is_plain_tar = tarball::is_tar(&file);
    file.rewind()?;
    if is_plain_tar {
        return Ok(file);
    }
    let mut content = SizeLimited::new(tarball::decompress(file)?, "the unpacked archive");
    let mut unpacked = tempfile::tempfile()?;
    io::copy(&mut content, &mut unpacked)?;
    unpacked.rewind()?;
    Ok(unpacked)
}

/// Finds each file in a tar file, reading only the headers.
fn index(file: &File) -> Result<HashMap<String, Extent>> {
    let mut entry_limits = EntryLimits::new("the archive");
    let mut names = NameLimit::default();
    let mut extents = HashMap::new();
    let mut links = Vec::new();
    for entry in tar::Archive::new(entry_limits.watch(file)).entries_with_seek()? {
        let entry = entry?;
        entry_limits.admit(&entry)?;
        let Some(path) = names.path_of(&entry)? else {
            continue;
        };
        let Some(link_name) = tarball::link_name(&entry) else {
            let extent = Extent {
                start: entry.raw_file_position(),
                size: entry.size(),
            };
            extents.insert(path, extent);
            continue;
        };
        if let Some(target) = normalize(&format!("{path}/../{link_name}")) {
            names.count(&target)?;
            links.push(Link { path, target });
        }
    }

    // Links come last, because one may stand before its target.
    for link in links {
        if let Some(&extent) = extents.get(&link.target) {
            extents.insert(link.path, extent);
        }
    }
    Ok(extents)
}
