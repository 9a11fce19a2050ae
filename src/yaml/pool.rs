//! Reads files so that those with the same text share one tree, and others the blocks that they
//! have in common.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::File;
use super::reuse::{self, Blocks};
use crate::limits;
use crate::system::disk;

#[derive(Default)]
pub struct FilePool {
    by_sample: Mutex<HashMap<u64, File>>,
    blocks: Arc<Blocks>,
}

impl FilePool {
    pub fn file(&self, path: String, bytes: &[u8]) -> File {
        let sample = reuse::sample(bytes);
        let known = self.by_sample.lock().get(&sample).cloned();
        if let Some(known) = known
            && known.text().as_bytes() == bytes
            && !known.is_malformed()
        {
            return File {
                source: known.copied_to(path),
                parsed: known.parsed,
            };
        }
        let file = File::sharing(self.blocks.clone(), path, bytes);
        self.by_sample.lock().insert(sample, file.clone());
        file
    }

    /// A file that cannot be read carries the cause, so that it becomes a finding. A link may not
    /// lead out of `root`.
    pub fn read(&self, path: &Path, root: &Path) -> File {
        // Many files are copies of ones that the pool has, so they need no memory of their own.
        thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());
        let shown = path.display().to_string();
        BUFFER.with_borrow_mut(|buffer| {
            match disk::read_into(buffer, path, root, limits::FILE_BYTES) {
                Ok(()) => self.file(shown, buffer),
                Err(error) => File::unreadable(shown, error.to_string()),
            }
        })
    }

    /// `STEM.yaml` or `STEM.yml` in a folder, if either is there.
    pub fn read_optional(&self, folder: &Path, stem: &str) -> Option<File> {
        let candidates = ["yaml", "yml"].map(|ending| folder.join(format!("{stem}.{ending}")));
        // A link that leads nowhere is there all the same, and must be reported.
        let path = candidates
            .iter()
            .find(|path| path.is_file() || path.is_symlink())?;
        Some(self.read(path, folder))
    }
}
