//! The one folder that holds all the files of a run.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rustix::process::geteuid;
use tempfile::TempDir;

const PREFIX: &str = "olmscan-trial-";
/// The run holds a lock on this file. A folder whose lock is free was left by a run that was killed.
const LOCK: &str = "lock";
const NOBODY: u32 = 65534;

static CURRENT: Mutex<Option<PathBuf>> = Mutex::new(None);

pub struct RunFolder {
    pub path: PathBuf,
    /// The user that the jails run as, where that is not olmscan's own.
    pub guest: Option<u32>,
    _lock: File,
}

impl RunFolder {
    /// Root has no limit on processes, and owns the host's devices even with no capability. So with
    /// `is_for_jails`, it hands the folder to `nobody`.
    pub fn create(is_for_jails: bool) -> Result<Self> {
        let temporary = std::env::temp_dir();
        Self::create_in(&temporary, is_for_jails)
            .with_context(|| format!("cannot make a folder in {}", temporary.display()))
    }

    fn create_in(temporary: &Path, is_for_jails: bool) -> io::Result<Self> {
        remove_abandoned(temporary);
        let path = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir_in(temporary.canonicalize()?)?
            .keep();
        *CURRENT.lock() = Some(path.clone());
        // It gets its name once it is locked, so that no other run takes it for abandoned.
        let lock = File::create_new(path.join("unlocked"))?;
        lock.lock()?;
        fs::rename(path.join("unlocked"), path.join(LOCK))?;
        // This fails for the root of a user namespace with no other user, who is no real root.
        let is_handed_over = is_for_jails
            && geteuid().is_root()
            && lchown(&path, Some(NOBODY), Some(NOBODY)).is_ok();
        Ok(Self {
            path,
            guest: is_handed_over.then_some(NOBODY),
            _lock: lock,
        })
    }

    /// A new, empty folder, which goes when it is dropped. Its name is short, since the path of a
    /// socket must be.
    pub fn subfolder(&self) -> io::Result<TempDir> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("").rand_bytes(3).tempdir_in(&self.path)
    }

    /// Makes a file, or a folder with all that is in it, the jails' own.
    pub fn hand_over(&self, path: &Path) -> io::Result<()> {
        if self.guest.is_none() {
            return Ok(());
        }
        lchown(path, self.guest, self.guest)?;
        if path.symlink_metadata()?.is_dir() {
            for entry in fs::read_dir(path)? {
                self.hand_over(&entry?.path())?;
            }
        }
        Ok(())
    }
}

impl Drop for RunFolder {
    fn drop(&mut self) {
        remove_run_folder();
    }
}

/// For an interrupt, which ends the process with nothing dropped.
pub fn remove_run_folder() {
    let mut current = CURRENT.lock();
    let Some(path) = current.take() else {
        return;
    };
    // Another thread may still be adding files.
    for _ in 0..10 {
        if fs::remove_dir_all(&path).is_ok() {
            return;
        }
    }
}

fn remove_abandoned(temporary: &Path) {
    for entry in fs::read_dir(temporary).into_iter().flatten().flatten() {
        if !entry.file_name().to_string_lossy().starts_with(PREFIX) {
            continue;
        }
        let path = entry.path().join(LOCK);
        let is_ours = |file: fs::Metadata| file.is_file() && file.uid() == geteuid().as_raw();
        if path.symlink_metadata().is_ok_and(is_ours)
            && File::open(path).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
