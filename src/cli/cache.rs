//! `olmscan cache`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::HumanBytes;

use super::{Exit, output};
use crate::limits::MIB;
use crate::registry::Cache;
use crate::text::{counted, inert};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A partial file that is younger may belong to a run that is still going.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The cache's folder [default: the platform's]
    #[arg(long, value_name = "DIR", global = true)]
    cache_dir: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the cache's folder and size; the default
    Show,
    /// Remove what no recent scan has used
    Prune {
        /// Remove what has not been used for this long
        #[arg(long, value_name = "DAYS", default_value_t = 30)]
        older_than: u32,
        /// Also remove the least recently used files beyond this size
        #[arg(long, value_name = "MIB")]
        max_size: Option<u32>,
        /// Remove everything
        #[arg(long)]
        all: bool,
    },
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let cache = Cache::new(self.cache_dir)
            .context("this platform has no cache folder; name one with --cache-dir")?;
        let folder = inert(&cache.folder.display().to_string());
        let mut kept = cache.contents().with_context(|| folder.clone())?;
        let mut text = String::new();
        if let Some(Action::Prune {
            older_than,
            max_size,
            all,
        }) = self.action
        {
            let mut total = 0;
            let removed = kept.extract_if(.., |stored| {
                total += stored.size;
                let life = if stored.is_partial {
                    ABANDONED_AFTER
                } else {
                    DAY * older_than
                };
                all || stored.last_used.elapsed().unwrap_or_default() >= life
                    || max_size.is_some_and(|most| total > u64::from(most) * MIB)
            });
            let sizes = removed.map(|stored| {
                std::fs::remove_file(&stored.path)
                    .map(|()| stored.size)
                    .with_context(|| stored.path.display().to_string())
            });
            let sizes = sizes.collect::<Result<Vec<_>>>()?;
            text = format!(
                "Removed {}, {}.\n",
                counted(sizes.len(), "file"),
                HumanBytes(sizes.iter().sum())
            );
        }
        let size = HumanBytes(kept.iter().map(|stored| stored.size).sum());
        output::print(&format!(
            "{text}{folder}: {}, {size}\n",
            counted(kept.len(), "file")
        ))?;
        Ok(Exit::Clean)
    }
}
