//! What has changed in a git work tree since it left another branch.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use crate::system::disk;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Added,
    Modified,
    Deleted,
}

pub struct Changes {
    folder: PathBuf,
    /// The commit that the work started from; `None` before the first one.
    base: Option<String>,
    /// Paths are spelt from the target.
    pub files: BTreeMap<PathBuf, Status>,
    folders: HashSet<PathBuf>,
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    // In a hook, git names its folders relative to the top of the work tree.
    command
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE")
        .arg("-C")
        .arg(folder)
        .args(["--no-optional-locks", "--literal-pathspecs"]);
    let output = command
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .context("--since needs `git` on PATH")?;
    ensure!(
        output.status.success(),
        "git: {}",
        String::from_utf8_lossy(&output.stderr)
            .lines()
            .next()
            .unwrap_or("no answer")
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl Changes {
    /// Committed or not, and untracked files too.
    pub fn since(reference: &str, target: &Path) -> Result<Self> {
        let folder = if target.is_dir() {
            target.components().collect()
        } else {
            disk::above(target)
        };
        let base = match git(
            &folder,
            &["merge-base", "--end-of-options", reference, "HEAD"],
        ) {
            Ok(base) => Some(base.trim().to_owned()),
            Err(_) if reference == "HEAD" && git(&folder, &["rev-parse", "--git-dir"]).is_ok() => {
                None
            }
            Err(error) => {
                bail!(
                    "cannot find where HEAD left `{reference}` ({error}); a shallow clone must fetch more history"
                )
            }
        };
        let untracked = [
            "ls-files",
            "-z",
            "--others",
            "--exclude-standard",
            if base.is_some() { "--" } else { "--cached" },
        ];
        let tracked = |base: &String| {
            git(
                &folder,
                &[
                    "diff",
                    "--name-status",
                    "--no-renames",
                    "--relative",
                    "-z",
                    base,
                    "--",
                ],
            )
        };
        let (tracked, untracked) = rayon::join(
            || base.as_ref().map(tracked).transpose(),
            || git(&folder, &untracked),
        );
        let (tracked, untracked) = (tracked?.unwrap_or_default(), untracked?);
        let listed = tracked
            .split('\0')
            .tuples()
            .chain(untracked.split_terminator('\0').map(|path| ("A", path)));
        let files = listed.map(|(status, path)| {
            (
                folder.join(path),
                match status {
                    "A" => Status::Added,
                    "D" => Status::Deleted,
                    _ => Status::Modified,
                },
            )
        });
        let files: BTreeMap<_, _> = files.collect();
        let folders = files
            .keys()
            .flat_map(|file| file.ancestors().skip(1))
            .map(PathBuf::from)
            .collect();
        Ok(Self {
            folder,
            base,
            files,
            folders,
        })
    }

    /// Whether the file, or anything in the folder, has changed.
    pub fn touches(&self, path: &Path) -> bool {
        [path, &Path::new(".").join(path)]
            .iter()
            .any(|path| self.folders.contains(*path) || self.files.contains_key(*path))
    }

    fn under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (&'a PathBuf, Status)> {
        self.files
            .range(path.to_owned()..)
            .take_while(move |(file, _)| file.starts_with(path))
            .map(|(file, status)| (file, *status))
    }

    /// The changed files of a bundle that was there before, spelt from its folder.
    pub fn edits_of(&self, bundle: &Path) -> Vec<String> {
        let folders = ["manifests", "metadata"].map(|name| bundle.join(name));
        let changed = folders
            .iter()
            .flat_map(|folder| self.under(folder))
            .collect_vec();
        let was_there = |file: &PathBuf| self.files.get(file) != Some(&Status::Added);
        let is_published = changed.iter().any(|(file, _)| was_there(file))
            || disk::Listing::of(&folders[0])
                .unwrap_or_default()
                .files
                .iter()
                .any(was_there);
        let is_removed = !folders[0].exists() && self.touches(&folders[0]);
        changed
            .iter()
            .filter(|_| is_published && !is_removed)
            .filter_map(|(file, _)| Some(file.strip_prefix(bundle).ok()?.display().to_string()))
            .collect()
    }

    /// The folders of the bundles that are gone.
    pub fn removed_bundles(&self) -> Vec<PathBuf> {
        let deleted = self
            .files
            .iter()
            .filter(|(_, status)| **status == Status::Deleted)
            .filter_map(|(file, _)| file.parent());
        deleted
            .filter(|folder| folder.ends_with("manifests") && !folder.exists())
            .map(disk::above)
            .dedup()
            .collect()
    }

    /// The old text of the changed files below a path, with the present text of the rest.
    pub fn text_before(&self, path: &Path) -> Result<String> {
        let mut text = String::new();
        for (file, _) in self
            .under(path)
            .filter(|(_, status)| *status != Status::Added)
        {
            let name = format!(
                "{}:./{}",
                self.base.as_deref().unwrap_or(""),
                file.strip_prefix(&self.folder)?.display()
            );
            text += &git(&self.folder, &["cat-file", "blob", &name])?;
        }
        for file in disk::files_under(path, |_| true)?
            .iter()
            .filter(|file| !self.touches(file))
        {
            text += &String::from_utf8_lossy(&disk::read(file, path)?);
        }
        Ok(text)
    }
}
