//! Stacks an image's layers in memory, keeping only the folders that are wanted.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{self, BufReader, Read};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, ensure};
use tar::EntryType;

use crate::limits;
use crate::system::disk::read_limited;

#[derive(Clone)]
enum Item {
    File(Arc<Vec<u8>>),
    /// To a path within the image.
    Link(String),
    Unreadable(String),
}

pub struct Layers {
    folders: Vec<String>,
    items: BTreeMap<String, Item>,
    /// Files are kept compressed, since a catalog may be far larger than the memory that a scan should take.
    is_catalog: bool,
    kept: u64,
}

/// A path from the image's root, without `.` or `..`; `None` if it climbs out.
pub fn normalize(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !["", "."].contains(part)) {
        if part == ".." {
            parts.pop()?;
        } else {
            parts.push(part);
        }
    }
    Some(parts.join("/"))
}

/// What follows `folder` in `path`.
fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() {
        Some(path)
    } else {
        path.strip_prefix(folder)?.strip_prefix('/')
    }
}

/// A reader that fails, rather than ends, at the limit on an unpacked layer.
struct Capped<R> {
    inner: R,
    seen: u64,
    /// The `tar` crate holds long names in memory, so what lies between two files has a limit of its own.
    next_file_by: Rc<Cell<u64>>,
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.seen += count as u64;
        match self.seen {
            _ if self.seen > self.next_file_by.get() => Err(io::Error::other(limits::too_large(
                "an entry's header",
                limits::LAYER_HEADER_BYTES,
            ))),
            ..=limits::UNPACKED_LAYER_BYTES => Ok(count),
            _ => Err(io::Error::other(limits::too_large(
                "the unpacked layer",
                limits::UNPACKED_LAYER_BYTES,
            ))),
        }
    }
}

/// Media types are often wrong, so the first bytes decide.
pub fn decompress<'a>(mut reader: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = BufReader::new(io::Cursor::new(magic.clone()).chain(reader));
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(whole)),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(zstd::Decoder::with_buffer(whole)?)
        }
        _ => Box::new(whole),
    })
}

impl Layers {
    pub fn for_bundle(folders: Vec<String>) -> Self {
        Self {
            folders,
            items: BTreeMap::new(),
            is_catalog: false,
            kept: 0,
        }
    }

    pub fn for_catalog(folder: String) -> Self {
        Self {
            is_catalog: true,
            ..Self::for_bundle(vec![folder])
        }
    }

    /// Puts a layer on top.
    pub fn apply(&mut self, blob: impl Read) -> Result<()> {
        let (hidden, added) = self.read_entries(decompress(blob)?)?;
        // A whiteout hides only what lower layers hold, wherever it stands in its own.
        for path in hidden {
            self.remove(&path);
        }
        self.items.extend(added);
        Ok(())
    }

    fn remove(&mut self, path: &str) {
        self.items.remove(path);
        let below: Vec<_> = self
            .under(path)
            .map(|(found, _)| found.to_owned())
            .collect();
        for found in below {
            self.items.remove(&found);
        }
    }

    fn read_entries(
        &mut self,
        unpacked: impl Read,
    ) -> Result<(Vec<String>, BTreeMap<String, Item>)> {
        let (mut hidden, mut added) = (Vec::new(), BTreeMap::<String, Item>::new());
        let next_file_by = Rc::new(Cell::new(limits::LAYER_HEADER_BYTES));
        let unpacked = Capped {
            inner: unpacked,
            seen: 0,
            next_file_by: next_file_by.clone(),
        };
        for (count, entry) in tar::Archive::new(unpacked).entries()?.enumerate() {
            ensure!(
                count < limits::LAYER_ENTRIES,
                "the layer is over the limit of {} entries",
                limits::LAYER_ENTRIES
            );
            let entry = entry?;
            ensure!(
                entry.size() <= limits::UNPACKED_LAYER_BYTES,
                limits::too_large("the unpacked layer", limits::UNPACKED_LAYER_BYTES)
            );
            next_file_by.set(entry.raw_file_position() + entry.size() + limits::LAYER_HEADER_BYTES);
            let Some(path) = normalize(&String::from_utf8_lossy(&entry.path_bytes())) else {
                continue;
            };
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
            let kind = entry.header().entry_type();
            if let Some(name) = name.strip_prefix(".wh.") {
                hidden.extend(normalize(&format!(
                    "{folder}/{}",
                    if name == ".wh..opq" { "" } else { name }
                )));
                continue;
            }
            if kind.is_dir() {
                self.items.remove(&path);
                continue;
            }
            if self.under(&path).next().is_some() || self.items.contains_key(&path) {
                hidden.push(path.clone());
            }
            if !self
                .folders
                .iter()
                .any(|wanted| within(&path, wanted).is_some())
            {
                continue;
            }
            let link =
                String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
            let item = match kind {
                EntryType::Regular | EntryType::Continuous => Some(self.read_file(entry)?),
                EntryType::Symlink if !link.starts_with('/') => {
                    normalize(&format!("{folder}/{link}")).map(Item::Link)
                }
                EntryType::Symlink => normalize(&link).map(Item::Link),
                EntryType::Link => normalize(&link)
                    .and_then(|link| added.get(&link).or(self.items.get(&link)).cloned()),
                _ => continue,
            };
            added.insert(
                path,
                item.unwrap_or_else(|| Item::Unreadable(BAD_LINK.into())),
            );
        }
        Ok((hidden, added))
    }

    fn read_file(&mut self, entry: tar::Entry<impl Read>) -> Result<Item> {
        let (size, limit) = (
            entry.size(),
            if self.is_catalog {
                limits::CATALOG_FILE_BYTES
            } else {
                limits::FILE_BYTES
            },
        );
        if size > limit {
            return Ok(Item::Unreadable(limits::too_large("the file", limit)));
        }
        let bytes = if self.is_catalog {
            zstd::encode_all(entry, 1)
        } else {
            read_limited(entry, size, limit, "the file")
        }?;
        self.kept += bytes.len() as u64;
        ensure!(
            self.kept <= limits::IMAGE_CONTENT_BYTES,
            limits::too_large("the image's content", limits::IMAGE_CONTENT_BYTES)
        );
        Ok(Item::File(Arc::new(bytes)))
    }

    fn under<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a Item)> {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let from = self
            .items
            .range(prefix.clone()..)
            .map(|(path, item)| (path.as_str(), item));
        from.take_while(move |(path, _)| path.starts_with(&prefix))
    }

    /// The files below a folder, in name order: each one's whole path, and its path from that folder.
    pub fn paths_under<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.under(folder)
            .filter_map(move |(path, _)| Some((path, within(path, folder)?)))
    }

    /// A file's bytes, or why it has none.
    pub fn content<'a>(&'a self, mut path: &'a str) -> Result<Cow<'a, [u8]>, String> {
        for _ in 0..8 {
            match self.items.get(path).ok_or(BAD_LINK)? {
                Item::File(bytes) if self.is_catalog => {
                    return zstd::decode_all(&bytes[..])
                        .map(Cow::Owned)
                        .map_err(|error| error.to_string());
                }
                Item::File(bytes) => return Ok(Cow::Borrowed(bytes)),
                Item::Unreadable(cause) => return Err(cause.clone()),
                Item::Link(target) => path = target,
            }
        }
        Err(BAD_LINK.into())
    }
}

const BAD_LINK: &str = "it is a link to no file of the bundle";
