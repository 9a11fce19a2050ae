//! `olmscan cache`

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::HumanBytes;

use super::{Exit, output};
use crate::limits::MIB;
use crate::registry::{Cache, CachedFile};
use crate::text::{counted, inert};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A partial file that is younger than this may belong to a run that is still going.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The cache's folder [default: the platform's cache folder]
    #[arg(long, value_name = "DIR", global = true)]
    cache_dir: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the cache's folder and size (the default)
    Show,
    /// Remove the cached files that no recent scan has used
    Prune(PruneArgs),
}

#[derive(clap::Args)]
struct PruneArgs {
    /// Remove the files that have not been used for this many days
    #[arg(long, value_name = "DAYS", default_value_t = 30)]
    older_than: u32,
    /// Remove the least recently used files until the cache is no larger than this
    #[arg(long, value_name = "MIB")]
    max_size: Option<u32>,
    /// Remove every cached file
    #[arg(long)]
    all: bool,
}

/// The cache's files after pruning.
#[derive(Default)]
struct Pruned {
    kept: Vec<CachedFile>,
    removed: Vec<CachedFile>,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let cache = Cache::new(self.cache_dir)
            .context("this platform has no cache folder; name one with --cache-dir")?;
        let folder = inert(&cache.folder.display().to_string());
        let files = cache.contents().with_context(|| folder.clone())?;
        let text = match self.action {
            None | Some(Action::Show) => format!("{folder}: {}\n", count_and_size(&files)),
            Some(Action::Prune(args)) => {
                let pruned = args.prune(files)?;
                let removed = count_and_size(&pruned.removed);
                let kept = count_and_size(&pruned.kept);
                format!("Removed {removed}.\n{folder}: {kept}\n")
            }
        };
        output::print(&text)?;
        Ok(Exit::Clean)
    }
}

impl PruneArgs {
    /// `files` come most recently used first, so those past `--max-size` are the stalest.
    fn prune(&self, files: Vec<CachedFile>) -> Result<Pruned> {
        let mut pruned = Pruned::default();
        let mut size_so_far = 0;
        for file in files {
            size_so_far += file.size;
            let should_go = self.all || self.is_expired(&file) || self.is_too_much(size_so_far);
            if !should_go {
                pruned.kept.push(file);
                continue;
            }
            match fs::remove_file(&file.path) {
                Ok(()) => pruned.removed.push(file),
                // Since it was listed, a scan has renamed it or another prune has removed it.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error).context(file.path.display().to_string()),
            }
        }
        Ok(pruned)
    }

    fn is_expired(&self, file: &CachedFile) -> bool {
        let lifetime = if file.is_partial {
            ABANDONED_AFTER
        } else {
            DAY * self.older_than
        };
        file.last_used.elapsed().unwrap_or_default() >= lifetime
    }

    fn is_too_much(&self, bytes: u64) -> bool {
        self.max_size
            .is_some_and(|max_size| bytes > u64::from(max_size) * MIB)
    }
}

/// Such as `3 files, 1.50 KiB`.
fn count_and_size(files: &[CachedFile]) -> String {
    let size = HumanBytes(files.iter().map(|file| file.size).sum());
    format!("{}, {size}", counted(files.len(), "file"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::atomic;

    #[test]
    fn a_file_that_has_gone_since_it_was_listed_is_neither_removed_nor_kept() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(Some(folder.path().to_owned())).unwrap();
        cache.put_note("key", "note");
        let note = cache.contents().unwrap().remove(0).path;
        let temporary = note.with_file_name(format!("{}-partial", atomic::PREFIX));
        fs::write(&temporary, "half").unwrap();
        let listed = cache.contents().unwrap();
        assert_eq!(listed.len(), 2);
        fs::remove_file(&temporary).unwrap();

        let everything = PruneArgs {
            older_than: 30,
            max_size: None,
            all: true,
        };
        let pruned = everything.prune(listed).unwrap();

        assert!(pruned.kept.is_empty());
        assert_eq!(pruned.removed.len(), 1);
        assert_eq!(pruned.removed[0].path, note);
        assert!(!note.exists());
    }
}
