//! What registries have sent, kept on disk.
//!
//! Manifests and blobs are kept by digest. Answers that have none, such as what a tag points at,
//! are kept as notes. Files appear by rename, so runs may share the cache and may be killed.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use etcetera::BaseStrategy;

use super::digest;
use crate::system::atomic;
use crate::system::disk::name_of;

/// A change of layout gets a new folder, so that different releases can share one cache.
const LAYOUT_FOLDER: &str = "v1";
const NOTES_FOLDER: &str = "notes";

/// The cache's folder. It is made when something is first written.
#[derive(Clone)]
pub struct Cache {
    pub folder: PathBuf,
    /// The first error in writing. A scan goes on without the cache.
    pub trouble: Arc<OnceLock<String>>,
}

/// One of the cache's own files.
pub struct CachedFile {
    pub path: PathBuf,
    pub size: u64,
    pub last_used: SystemTime,
    /// A run is writing it, or was killed while it did.
    pub is_partial: bool,
}

impl Cache {
    /// The cache in `folder`, or else in the platform's usual place. `None` if there is neither.
    pub fn new(folder: Option<PathBuf>) -> Option<Self> {
        Some(Self {
            folder: folder.or_else(default_folder)?,
            trouble: Arc::default(),
        })
    }

    /// Content that has been damaged counts as absent, and is replaced by the next `put`.
    pub fn get(&self, digest: &str) -> Option<File> {
        let mut file = File::open(self.content_path(digest)?).ok()?;
        digest::verify(&mut file, digest).ok()?;
        // Pruning goes by this time. A failure is ignored, as a read-only cache is still of use.
        let _ = file.set_modified(SystemTime::now());
        Some(file)
    }

    /// Keeps content that the caller has verified against `digest`.
    pub fn put(&self, digest: &str, content: impl Read) {
        if let Some(path) = self.content_path(digest) {
            self.write(&path, content);
        }
    }

    /// What `put_note` last kept under this key, unless it has been damaged.
    pub fn note(&self, key: &str) -> Option<String> {
        let text = fs::read_to_string(self.note_path(key)).ok()?;
        let (checksum, note) = text.split_once('\n')?;
        if checksum != hash(note) {
            return None;
        }
        Some(note.to_owned())
    }

    pub fn put_note(&self, key: &str, note: &str) {
        let text = format!("{}\n{note}", hash(note));
        self.write(&self.note_path(key), text.as_bytes());
    }

    /// The cache's own files, most recently used first. Other files in its folder are left out.
    pub fn contents(&self) -> io::Result<Vec<CachedFile>> {
        let mut files = Vec::new();
        for name in [digest::SHA256, digest::SHA512, NOTES_FOLDER] {
            let folder = self.subfolder(name);
            if !folder.is_dir() {
                continue;
            }
            for entry in fs::read_dir(folder)? {
                if let Some(file) = CachedFile::at(entry?.path())? {
                    files.push(file);
                }
            }
        }
        files.sort_by_key(|file| Reverse(file.last_used));
        Ok(files)
    }

    fn subfolder(&self, name: &str) -> PathBuf {
        self.folder.join(LAYOUT_FOLDER).join(name)
    }

    fn content_path(&self, digest: &str) -> Option<PathBuf> {
        let digest = digest::parse(digest).ok()?;
        Some(self.subfolder(digest.algorithm).join(digest.hex))
    }

    fn note_path(&self, key: &str) -> PathBuf {
        self.subfolder(NOTES_FOLDER).join(hash(key))
    }

    fn write(&self, path: &Path, content: impl Read) {
        if let Err(error) = write_atomically(path, content) {
            let folder = self.folder.display();
            self.trouble
                .get_or_init(|| format!("cannot write to the cache in {folder}: {error}"));
        }
    }
}

impl CachedFile {
    /// `None` for what the cache did not write: `--cache-dir` may name a folder with other uses.
    fn at(path: PathBuf) -> io::Result<Option<Self>> {
        let name = name_of(&path);
        let is_partial = name.starts_with(atomic::PREFIX);
        if !is_partial && !is_hash(&name) {
            return Ok(None);
        }
        // Another run may have renamed or removed it since the folder was listed.
        let Ok(metadata) = fs::symlink_metadata(&path) else {
            return Ok(None);
        };
        if !metadata.is_file() {
            return Ok(None);
        }
        Ok(Some(Self {
            path,
            size: metadata.len(),
            last_used: metadata.modified()?,
            is_partial,
        }))
    }
}

fn default_folder() -> Option<PathBuf> {
    let platform = etcetera::base_strategy::choose_native_strategy().ok()?;
    Some(platform.cache_dir().join("olmscan"))
}

fn write_atomically(path: &Path, mut content: impl Read) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    atomic::replace(path, |mut file| {
        io::copy(&mut content, &mut file)?;
        Ok(())
    })
}

fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_string()
}

/// BLAKE3, which names the notes, has as many digits as SHA-256. SHA-512 has more.
fn is_hash(name: &str) -> bool {
    name.len() >= digest::SHA256_HEX_DIGITS && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}
