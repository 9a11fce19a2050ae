//! Reads untrusted tar files within the limits. Both layers and archives of images are tar files.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::rc::Rc;

use anyhow::{Result, ensure};

use super::path::normalize;
use crate::limits;

/// A tar header has this mark, at this offset.
const TAR_MAGIC: &[u8] = b"ustar";
const TAR_MAGIC_OFFSET: usize = 257;

/// Enough bytes to tell gzip from zstd.
const COMPRESSION_MAGIC_BYTES: u64 = 4;

/// Whether `content`, as it stands, starts with a tar header.
pub fn is_tar(mut content: impl Read) -> bool {
    let mut start = [0; TAR_MAGIC_OFFSET + TAR_MAGIC.len()];
    content.read_exact(&mut start).is_ok() && start.ends_with(TAR_MAGIC)
}

/// Undoes gzip or zstd, if either was used. Media types are often wrong, so the first bytes decide.
pub fn decompress<'a>(mut content: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    content
        .by_ref()
        .take(COMPRESSION_MAGIC_BYTES)
        .read_to_end(&mut magic)?;
    let is_gzip = magic.starts_with(&[0x1f, 0x8b]);
    // A zstd stream starts with a frame of data, or with a skippable frame.
    let is_zstd = matches!(
        magic.as_slice(),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18]
    );

    let whole = BufReader::new(io::Cursor::new(magic).chain(content));
    if is_gzip {
        Ok(Box::new(flate2::bufread::MultiGzDecoder::new(whole)))
    } else if is_zstd {
        Ok(Box::new(zstd::Decoder::with_buffer(whole)?))
    } else {
        Ok(Box::new(whole))
    }
}

pub type LayerEntry<'e, 'b> = tar::Entry<'e, HeaderLimited<SizeLimited<Box<dyn Read + 'b>>>>;

/// Unpacks a layer within the limits, and hands over each of its entries.
pub fn each_layer_entry<'b>(
    blob: impl Read + 'b,
    mut take: impl FnMut(LayerEntry<'_, 'b>) -> Result<()>,
) -> Result<()> {
    const WHAT: &str = "the unpacked layer";
    let unpacked = SizeLimited::new(decompress(blob)?, WHAT);
    let mut entry_limits = EntryLimits::new("the layer");
    let mut layer = tar::Archive::new(entry_limits.watch(unpacked));
    for entry in layer.entries()? {
        let entry = entry?;
        entry_limits.admit(&entry)?;
        // The reader would find this too, but only after unpacking gigabytes.
        ensure!(
            entry.size() <= limits::UNPACKED_LAYER_BYTES,
            limits::too_large(WHAT, limits::UNPACKED_LAYER_BYTES)
        );
        take(entry)?;
    }
    Ok(())
}

/// Holds one tar file to the limits on the number of its entries and the size of each header.
///
/// The `tar` crate reads a long name into memory whole before it gives out the entry. So a header
/// can only be limited from below, by the reader that [`Self::watch`] returns.
pub struct EntryLimits {
    /// The tar file, as messages name it.
    what: &'static str,
    entries: usize,
    /// The position by which the next entry's header must have ended.
    header_deadline: Rc<Cell<u64>>,
}

impl EntryLimits {
    pub fn new(what: &'static str) -> Self {
        Self {
            what,
            entries: 0,
            header_deadline: Rc::new(Cell::new(limits::LAYER_HEADER_BYTES)),
        }
    }

    /// The reader to give to the `tar` crate. `content` must be at its start.
    pub fn watch<R>(&self, content: R) -> HeaderLimited<R> {
        HeaderLimited {
            inner: content,
            position: 0,
            deadline: Rc::clone(&self.header_deadline),
        }
    }

    /// Counts an entry, and lets the reader go on through its content and the next header.
    pub fn admit(&mut self, entry: &tar::Entry<impl Read>) -> Result<()> {
        self.entries += 1;
        ensure!(
            self.entries <= limits::LAYER_ENTRIES,
            "{} is over the limit of {} entries",
            self.what,
            limits::LAYER_ENTRIES
        );
        let content_end = entry.raw_file_position().saturating_add(entry.size());
        self.header_deadline
            .set(content_end.saturating_add(limits::LAYER_HEADER_BYTES));
        Ok(())
    }
}

/// A reader that fails inside a header that is too long. See [`EntryLimits`].
pub struct HeaderLimited<R> {
    inner: R,
    position: u64,
    deadline: Rc<Cell<u64>>,
}

impl<R: Read> Read for HeaderLimited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.position += count as u64;
        if self.position > self.deadline.get() {
            let message = limits::too_large("an entry's header", limits::LAYER_HEADER_BYTES);
            return Err(io::Error::other(message));
        }
        Ok(count)
    }
}

impl<R: Seek> Seek for HeaderLimited<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.inner.seek(to)?;
        Ok(self.position)
    }
}

/// A reader that fails at the limit on unpacked bytes. `Read::take` would end there instead, and
/// the rest of the tar file would be dropped in silence.
pub struct SizeLimited<R> {
    inner: R,
    /// The content, as messages name it.
    what: &'static str,
    bytes_read: u64,
}

impl<R> SizeLimited<R> {
    pub fn new(inner: R, what: &'static str) -> Self {
        Self {
            inner,
            what,
            bytes_read: 0,
        }
    }
}

impl<R: Read> Read for SizeLimited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.bytes_read += count as u64;
        if self.bytes_read > limits::UNPACKED_LAYER_BYTES {
            let message = limits::too_large(self.what, limits::UNPACKED_LAYER_BYTES);
            return Err(io::Error::other(message));
        }
        Ok(count)
    }
}

/// Holds the names in one image or archive to the limit on their total length. Each name may be
/// as long as a header and compresses to almost nothing, so no other limit bounds their memory.
#[derive(Default)]
pub struct NameLimit {
    bytes: u64,
}

impl NameLimit {
    /// Counts an entry's name, and returns it normalized. `None` if it climbs out of the root.
    pub fn path_of(&mut self, entry: &tar::Entry<impl Read>) -> Result<Option<String>> {
        let bytes = entry.path_bytes();
        let name = String::from_utf8_lossy(&bytes);
        self.count(&name)?;
        Ok(normalize(&name))
    }

    /// Counts any other name that is kept, such as the target of a link.
    pub fn count(&mut self, name: &str) -> Result<()> {
        self.bytes += name.len() as u64;
        ensure!(
            self.bytes <= limits::ENTRY_NAME_BYTES,
            limits::too_large("the total length of entry names", limits::ENTRY_NAME_BYTES)
        );
        Ok(())
    }
}

/// The target of a link, as the entry spells it.
pub fn link_name(entry: &tar::Entry<impl Read>) -> Option<String> {
    let bytes = entry.link_name_bytes()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
