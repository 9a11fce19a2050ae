//! Stacks an image's layers in memory, keeping only the folders that are wanted.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use anyhow::{Result, ensure};
use tar::EntryType;

use super::path::{normalize, relative_to};
use super::tarball::{self, NameLimit};
use crate::limits;
use crate::system::disk::read_limited;

/// In the OCI image specification, `.wh.NAME` deletes NAME from the layers below.
pub(super) const WHITEOUT_PREFIX: &str = ".wh.";
/// This name deletes all that the layers below have in its folder.
pub(super) const OPAQUE_WHITEOUT: &str = ".wh..wh..opq";

/// A longer chain of links is taken for a loop.
const LINKS_FOLLOWED: usize = 7;
const BROKEN_LINK: &str = "it is a link to a file that is missing, or is outside the folders read";

/// Each file is compressed once and read once, so speed counts for more than size.
const ZSTD_LEVEL: i32 = 1;

/// The files in some folders of an image, as they stand after the layers applied so far.
pub struct Layers {
    wanted_folders: Vec<String>,
    is_compressed: bool,
    /// A larger file is recorded as unreadable.
    file_limit: u64,
    /// By normalized path. Folders are not recorded.
    files: BTreeMap<String, LayerFile>,
    content_bytes: u64,
    names: NameLimit,
}

#[derive(Clone)]
enum LayerFile {
    /// The bytes are shared with any hard link to the file.
    Regular(Arc<Vec<u8>>),
    /// A symbolic link, with its target's normalized path.
    Link(String),
    /// With the cause.
    Unreadable(String),
}

/// What one layer does to those below it.
#[derive(Default)]
struct Changeset {
    /// Files, and folders with all that is in them.
    removed: Vec<String>,
    added: BTreeMap<String, LayerFile>,
}

impl Layers {
    /// Keeps the files in `folders` as they are.
    pub fn new(folders: Vec<String>) -> Self {
        Self {
            wanted_folders: folders,
            is_compressed: false,
            file_limit: limits::FILE_BYTES,
            files: BTreeMap::new(),
            content_bytes: 0,
            names: NameLimit::default(),
        }
    }

    /// Keeps the files in `folder` compressed, for content that is too large to hold as it is.
    pub fn compressed(folder: String, file_limit: u64) -> Self {
        Self {
            is_compressed: true,
            file_limit,
            ..Self::new(vec![folder])
        }
    }

    /// Puts a layer on top.
    pub fn apply(&mut self, blob: impl Read) -> Result<()> {
        let changes = self.read_layer(blob)?;
        // A whiteout hides only what lower layers hold, wherever it stands in its own.
        for path in &changes.removed {
            self.remove(path);
        }
        self.files.extend(changes.added);
        Ok(())
    }

    /// The files below a folder, in name order: each one's whole path, and its path from there.
    pub fn paths_under<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.whole_paths_under(folder)
            .filter_map(move |path| Some((path, relative_to(path, folder)?)))
    }

    /// A file's bytes, or why it has none.
    pub fn content<'a>(&'a self, mut path: &'a str) -> Result<Cow<'a, [u8]>, String> {
        for _ in 0..=LINKS_FOLLOWED {
            match self.files.get(path).ok_or(BROKEN_LINK)? {
                LayerFile::Regular(bytes) => return self.original_bytes(bytes),
                LayerFile::Unreadable(cause) => return Err(cause.clone()),
                LayerFile::Link(target) => path = target,
            }
        }
        Err(BROKEN_LINK.to_owned())
    }

    fn original_bytes<'a>(&self, kept: &'a [u8]) -> Result<Cow<'a, [u8]>, String> {
        if !self.is_compressed {
            return Ok(Cow::Borrowed(kept));
        }
        let bytes = zstd::decode_all(kept).map_err(|error| error.to_string())?;
        Ok(Cow::Owned(bytes))
    }

    fn read_layer(&mut self, blob: impl Read) -> Result<Changeset> {
        let mut changes = Changeset::default();
        tarball::each_layer_entry(blob, |entry| self.read_entry(entry, &mut changes))?;
        Ok(changes)
    }

    fn read_entry(&mut self, entry: tar::Entry<impl Read>, changes: &mut Changeset) -> Result<()> {
        let Some(path) = self.names.path_of(&entry)? else {
            return Ok(());
        };
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        if name == OPAQUE_WHITEOUT {
            changes.removed.push(folder.to_owned());
            return Ok(());
        }
        if let Some(deleted_name) = name.strip_prefix(WHITEOUT_PREFIX) {
            if let Some(deleted) = normalize(&format!("{folder}/{deleted_name}")) {
                changes.removed.push(deleted);
            }
            return Ok(());
        }
        if entry.header().entry_type().is_dir() {
            // A folder replaces a file of its name, and merges with a folder.
            self.files.remove(&path);
            return Ok(());
        }

        // Any other entry replaces what is there, even if it is not kept itself.
        if self.has_file_or_folder(&path) {
            changes.removed.push(path.clone());
        }
        if self.is_wanted(&path)
            && let Some(file) = self.read_file(entry, folder, changes)?
        {
            if let LayerFile::Link(target) = &file {
                self.names.count(target)?;
            }
            changes.added.insert(path, file);
        }
        Ok(())
    }

    /// `None` for what is neither a regular file nor a link, such as a device.
    fn read_file(
        &mut self,
        entry: tar::Entry<impl Read>,
        folder: &str,
        changes: &Changeset,
    ) -> Result<Option<LayerFile>> {
        let link_name = tarball::link_name(&entry).unwrap_or_default();
        let file = match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous => self.read_regular_file(entry)?,
            EntryType::Symlink => symbolic_link(folder, &link_name),
            EntryType::Link => self.hard_link(&link_name, changes),
            _ => return Ok(None),
        };
        Ok(Some(file))
    }

    fn read_regular_file(&mut self, entry: tar::Entry<impl Read>) -> Result<LayerFile> {
        let size = entry.size();
        if size > self.file_limit {
            let cause = limits::too_large("the file", self.file_limit);
            return Ok(LayerFile::Unreadable(cause));
        }
        let bytes = if self.is_compressed {
            zstd::encode_all(entry, ZSTD_LEVEL)?
        } else {
            read_limited(entry, size, self.file_limit, "the file")?
        };
        self.content_bytes += bytes.len() as u64;
        ensure!(
            self.content_bytes <= limits::IMAGE_CONTENT_BYTES,
            limits::too_large("the image's content", limits::IMAGE_CONTENT_BYTES)
        );
        Ok(LayerFile::Regular(Arc::new(bytes)))
    }

    /// A hard link names its target from the root, and keeps what the target holds at this point.
    fn hard_link(&self, link_name: &str, changes: &Changeset) -> LayerFile {
        let Some(target) = normalize(link_name) else {
            return broken_link();
        };
        let file = changes.added.get(&target).or(self.files.get(&target));
        file.cloned().unwrap_or_else(broken_link)
    }

    fn is_wanted(&self, path: &str) -> bool {
        self.wanted_folders
            .iter()
            .any(|folder| relative_to(path, folder).is_some())
    }

    fn has_file_or_folder(&self, path: &str) -> bool {
        self.files.contains_key(path) || self.whole_paths_under(path).next().is_some()
    }

    /// Removes a file, or a folder with all that is in it.
    fn remove(&mut self, path: &str) {
        self.files.remove(path);
        let below: Vec<String> = self.whole_paths_under(path).map(String::from).collect();
        for path in below {
            self.files.remove(&path);
        }
    }

    fn whole_paths_under<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a str> {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        self.files
            .range(prefix.clone()..)
            .map(|(path, _)| path.as_str())
            .take_while(move |path| path.starts_with(&prefix))
    }
}

/// A symbolic link in `folder`. An absolute target starts at the image's root.
fn symbolic_link(folder: &str, link_name: &str) -> LayerFile {
    let target = if link_name.starts_with('/') {
        normalize(link_name)
    } else {
        normalize(&format!("{folder}/{link_name}"))
    };
    match target {
        Some(target) => LayerFile::Link(target),
        None => broken_link(),
    }
}

fn broken_link() -> LayerFile {
    LayerFile::Unreadable(BROKEN_LINK.to_owned())
}
