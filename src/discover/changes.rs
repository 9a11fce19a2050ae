//! What has changed in a git work tree since it left another branch. All paths here are real ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;

use super::git::{Status, Tracked, WorkTree};
use super::layout;
use crate::system::disk::{self, Entries};
use crate::yaml::is_manifest_name;

pub struct Changes {
    work_tree: WorkTree,
    /// The commit that the work started from; `None` before the first one.
    base: Option<String>,
    /// A submodule and a link to a folder each count as one file.
    files: BTreeMap<PathBuf, Status>,
    tracked: Tracked,
}

impl Changes {
    /// In the work tree around `target`: committed or not, and untracked files too.
    pub fn since(reference: &str, target: &Path) -> Result<Self> {
        let work_tree = WorkTree::around(&if target.is_dir() {
            target.to_owned()
        } else {
            disk::above(target)
        })?;
        let Some(base) = work_tree.fork_point(reference)? else {
            let everything = BTreeMap::from([(work_tree.top.clone(), Status::Added)]);
            return Ok(Self {
                work_tree,
                base: None,
                files: everything,
                tracked: Tracked::default(),
            });
        };
        let (differences, (untracked, tracked)) = rayon::join(
            || work_tree.differences(&base),
            || (work_tree.untracked(), work_tree.tracked()),
        );
        let added = untracked?.into_iter().map(|path| (path, Status::Added));
        let files = differences?
            .into_iter()
            .chain(added)
            .map(|(path, status)| (work_tree.top.join(path), status))
            .collect();
        let mut changes = Self {
            work_tree,
            base: Some(base),
            files,
            tracked: tracked?,
        };
        changes.follow_links();
        Ok(changes)
    }

    /// A link changes with what it leads to. A new link to a folder brings that folder in.
    fn follow_links(&mut self) {
        let to_folders = self
            .files
            .keys()
            .filter(|path| path.is_symlink() && path.is_dir());
        let mut reached = to_folders
            .map(|link| disk::real_path(link))
            .filter(|folder| folder.join("manifests").is_dir())
            .collect_vec();
        for link in &self.tracked.links {
            let link = self.work_tree.top.join(link);
            let Ok(written) = link.read_link() else {
                continue;
            };
            if self.differs(&disk::real_path(&disk::above(&link).join(written))) {
                reached.push(link);
            }
        }
        for path in reached {
            self.files.entry(path).or_insert(Status::Modified);
        }
    }

    /// Whether a path lies in this work tree, and not in another that is nested within it.
    pub fn is_about(&self, path: &Path) -> bool {
        let mut below_top = path
            .ancestors()
            .take_while(|folder| *folder != self.work_tree.top);
        path.starts_with(&self.work_tree.top)
            && !below_top.any(|folder| folder.join(".git").exists())
    }

    /// Whether the file, or anything in the folder, may have changed. Of what git ignores, nothing
    /// shows that it has not.
    pub fn touches(&self, path: &Path) -> bool {
        self.differs(path)
            || path
                .strip_prefix(&self.work_tree.top)
                .is_ok_and(|below| !self.tracked.covers(below))
    }

    /// As [`Self::touches`], where only the files whose names `matters` accepts count.
    pub fn touches_files(&self, path: &Path, matters: impl Fn(&str) -> bool) -> bool {
        let mut changed = self.under(path).peekable();
        if path.is_file() || changed.peek().is_none() {
            return self.touches(path);
        }
        changed.any(|(file, _)| file.is_dir() || matters(&disk::name_of(file)))
    }

    fn differs(&self, path: &Path) -> bool {
        self.under(path).next().is_some()
            || path
                .ancestors()
                .any(|folder| self.files.contains_key(folder))
    }

    fn under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (&'a Path, Status)> {
        let from_path = self.files.range(path.to_owned()..);
        from_path
            .take_while(move |(file, _)| file.starts_with(path))
            .map(|(file, status)| (file.as_path(), *status))
    }

    fn is_added(&self, path: &Path) -> bool {
        path.ancestors()
            .any(|above| self.files.get(above) == Some(&Status::Added))
    }

    /// The changed files of a bundle that was there before, spelt from its folder.
    pub fn edits_of(&self, bundle: &Path) -> Vec<String> {
        let manifests = bundle.join("manifests");
        let metadata = bundle.join("metadata");
        let changed = self
            .under(&manifests)
            .chain(self.under(&metadata))
            .map(|(file, _)| file)
            .collect_vec();
        let is_removed = !manifests.exists() && self.under(&manifests).next().is_some();
        if changed.is_empty() || is_removed {
            return Vec::new();
        }
        let present = Entries::of(&manifests).unwrap_or_default().files;
        let mut files = changed
            .iter()
            .copied()
            .chain(present.iter().map(PathBuf::as_path));
        if files.all(|file| self.is_added(file)) {
            return Vec::new();
        }
        changed
            .iter()
            .filter_map(|file| file.strip_prefix(bundle).ok())
            .map(|file| file.display().to_string())
            .collect()
    }

    /// The folders of the bundles below `root` that are gone.
    pub fn removed_bundles(&self, root: &Path) -> Vec<PathBuf> {
        let mut removed = Vec::new();
        for (file, status) in self.under(root) {
            let folder = disk::above(file);
            if status != Status::Deleted || folder.exists() {
                continue;
            }
            if folder.ends_with("manifests") {
                removed.push(disk::above(&folder));
            } else if layout::is_named_for_version(&folder)
                && is_manifest_name(&disk::name_of(file))
            {
                removed.push(folder);
            }
        }
        removed.into_iter().unique().collect()
    }

    /// The folders below `root` whose `ci.yaml` has changed.
    pub fn reconfigured_packages(&self, root: &Path) -> Vec<PathBuf> {
        self.under(root)
            .filter(|(file, _)| layout::is_package_config(file))
            .map(|(file, _)| disk::above(file))
            .collect()
    }

    /// What has changed below `root` and is not on disk: files that a sparse checkout leaves out,
    /// and submodules that were not fetched.
    pub fn not_checked_out<'a>(&'a self, root: &'a Path) -> Vec<&'a Path> {
        let present = self
            .under(root)
            .filter(|(_, status)| *status != Status::Deleted)
            .map(|(path, _)| path);
        present
            .filter(|path| match path.symlink_metadata() {
                Ok(metadata) => {
                    metadata.is_dir() && Entries::of(path).is_ok_and(|entries| entries.is_empty())
                }
                Err(_) => is_manifest_name(&disk::name_of(path)),
            })
            .collect()
    }

    /// What the base commit has in the files below `path` that have changed or gone since.
    pub fn contents_before<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = Vec<u8>> {
        self.under(path)
            .filter(|(_, status)| *status != Status::Added)
            .filter_map(|(file, _)| {
                let below_top = file.strip_prefix(&self.work_tree.top).ok()?;
                // A submodule has no content. Without one, all that the path holds counts as new.
                self.work_tree.content(self.base.as_ref()?, below_top).ok()
            })
    }

    /// Whether a file of this name below `path` has changed, come or gone.
    pub fn has_changed_file(&self, path: &Path, name: &str) -> bool {
        self.under(path).any(|(file, _)| file.ends_with(name))
    }
}
