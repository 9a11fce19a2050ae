//! What registries have sent, kept by digest. Files appear by rename, so runs may share it and may be killed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use etcetera::BaseStrategy;

use super::digest;
use crate::system::atomic;
use crate::system::disk::name_of;

/// Another layout gets another folder.
const LAYOUT: &str = "v1";
const NOTES: &str = "notes";

#[derive(Clone)]
pub struct Cache {
    pub folder: PathBuf,
    /// The first error in writing. A scan goes on without the cache.
    pub trouble: Arc<OnceLock<String>>,
}

pub struct Stored {
    pub path: PathBuf,
    pub size: u64,
    pub last_used: SystemTime,
    /// A run is writing it, or was killed while it did.
    pub is_partial: bool,
}

impl Cache {
    pub fn new(folder: Option<PathBuf>) -> Option<Self> {
        let usual = || {
            Some(
                etcetera::base_strategy::choose_native_strategy()
                    .ok()?
                    .cache_dir()
                    .join("olmscan"),
            )
        };
        Some(Self {
            folder: folder.or_else(usual)?,
            trouble: Arc::default(),
        })
    }

    fn path(&self, kind: &str, name: &str) -> PathBuf {
        self.folder.join(LAYOUT).join(kind).join(name)
    }

    /// Content that has been damaged counts as absent, and is replaced by the next `put`.
    pub fn get(&self, wanted: &str) -> Option<File> {
        let (algorithm, hex) = digest::split(wanted).ok()?;
        let mut file = File::open(self.path(algorithm, hex)).ok()?;
        digest::verify(&mut file, wanted).ok()?;
        // Pruning goes by this time. A read-only cache is still of use.
        let _ = file.set_modified(SystemTime::now());
        Some(file)
    }

    pub fn put(&self, verified: &str, content: impl Read) {
        if let Ok((algorithm, hex)) = digest::split(verified) {
            self.write(self.path(algorithm, hex), content);
        }
    }

    fn write(&self, path: PathBuf, mut content: impl Read) {
        let fill = |mut file| io::copy(&mut content, &mut file).map(drop);
        if let Err(error) =
            fs::create_dir_all(path.with_file_name("")).and_then(|()| atomic::replace(&path, fill))
        {
            self.trouble.get_or_init(|| {
                format!(
                    "cannot write to the cache in {}: {error}",
                    self.folder.display()
                )
            });
        }
    }

    /// The last answer to a question that has no digest, such as what a tag points at.
    pub fn note(&self, question: &str) -> Option<String> {
        let text =
            fs::read_to_string(self.path(NOTES, &blake3::hash(question.as_bytes()).to_hex()))
                .ok()?;
        let (check, answer) = text.split_once('\n')?;
        (blake3::hash(answer.as_bytes()).to_hex().as_str() == check).then(|| answer.to_owned())
    }

    pub fn put_note(&self, question: &str, answer: &str) {
        let text = format!("{}\n{answer}", blake3::hash(answer.as_bytes()));
        self.write(
            self.path(NOTES, &blake3::hash(question.as_bytes()).to_hex()),
            text.as_bytes(),
        );
    }

    /// The cache's own files, most recently used first. Anything else in the folder is left alone.
    pub fn contents(&self) -> io::Result<Vec<Stored>> {
        let mut found = Vec::new();
        for folder in ["sha256", "sha512", NOTES]
            .map(|kind| self.path(kind, ""))
            .iter()
            .filter(|folder| folder.is_dir())
        {
            for entry in fs::read_dir(folder)? {
                let path = entry?.path();
                let (name, is_partial) =
                    (name_of(&path), name_of(&path).starts_with(atomic::PREFIX));
                let is_ours = is_partial
                    || name.len() >= 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
                // Another run may have renamed it by now.
                if let Some(metadata) = fs::symlink_metadata(&path)
                    .ok()
                    .filter(|metadata| is_ours && metadata.is_file())
                {
                    found.push(Stored {
                        size: metadata.len(),
                        last_used: metadata.modified()?,
                        is_partial,
                        path,
                    });
                }
            }
        }
        found.sort_by_key(|stored| std::cmp::Reverse(stored.last_used));
        Ok(found)
    }
}
