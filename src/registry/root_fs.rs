//! An image's files, unpacked into a folder.
//!
//! Every path is resolved here, with the folder as its root, before the system sees it. So no link
//! in a layer can lead a write outside.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tar::EntryType;

use super::layers::{OPAQUE_WHITEOUT, WHITEOUT_PREFIX};
use super::path::normalize;
use super::tarball;
use crate::limits;

/// As many as Linux follows.
const LINKS_FOLLOWED: usize = 40;

pub struct RootFs {
    pub folder: PathBuf,
    bytes: u64,
    entries: usize,
}

impl RootFs {
    /// `folder` exists, and is empty.
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            bytes: 0,
            entries: 0,
        }
    }

    /// Where a path of the image leads, as a path from its root with no link in it. It need not
    /// exist.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let mut resolved = PathBuf::new();
        let mut rest = path.as_ref().to_owned();
        let mut links = 0;
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else {
                return Ok(resolved);
            };
            let mut next = parts.as_path().to_owned();
            match part {
                Component::RootDir | Component::Prefix(_) => resolved.clear(),
                Component::CurDir => {}
                Component::ParentDir => {
                    resolved.pop();
                }
                Component::Normal(name) => {
                    match fs::read_link(self.folder.join(&resolved).join(name)) {
                        Ok(target) => {
                            links += 1;
                            ensure!(links <= LINKS_FOLLOWED, "its links form a loop");
                            next = target.join(next);
                        }
                        Err(_) => resolved.push(name),
                    }
                }
            }
            rest = next;
        }
    }

    /// The place on this machine of a regular file of the image.
    pub fn file(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        let file = self.folder.join(self.resolve(path).ok()?);
        file.is_file().then_some(file)
    }

    /// Puts a layer on top.
    pub fn apply(&mut self, blob: impl Read) -> Result<()> {
        let mut added = HashSet::new();
        tarball::each_layer_entry(blob, |entry| {
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let Some(path) = normalize(&name) else {
                bail!("the entry `{name}` lies outside the image's root");
            };
            self.add(&path, entry, &mut added)
                .with_context(|| format!("the entry `{name}`"))
        })
    }

    /// `added` is what this layer has put there, which its own whiteouts leave alone.
    fn add(
        &mut self,
        path: &str,
        mut entry: tar::Entry<impl Read>,
        added: &mut HashSet<PathBuf>,
    ) -> Result<()> {
        if path.is_empty() {
            return Ok(());
        }
        self.count(entry.size())?;
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        let parent = self.resolve(parent)?;
        ensure!(
            parent.components().count() < limits::NESTING,
            "it lies deeper than the limit of {} folders",
            limits::NESTING
        );
        let parent = self.folder.join(parent);
        fs::create_dir_all(&parent)?;
        if name == OPAQUE_WHITEOUT {
            return Ok(remove_lower(&parent, added)?);
        }
        if let Some(hidden) = name.strip_prefix(WHITEOUT_PREFIX) {
            ensure!(!["", ".", ".."].contains(&hidden), "it names no file");
            if !added.contains(&parent.join(hidden)) {
                remove(&parent.join(hidden))?;
            }
            return Ok(());
        }

        let place = parent.join(name);
        let kind = entry.header().entry_type();
        let is_folder = place.symlink_metadata().is_ok_and(|old| old.is_dir());
        if !(kind.is_dir() && is_folder) {
            remove(&place)?;
        }
        let link = tarball::link_name(&entry).unwrap_or_default();
        match kind {
            EntryType::Directory => fs::create_dir_all(&place)?,
            EntryType::Symlink => symlink(link, &place)?,
            EntryType::Link => {
                let original = self.file(link).context("it links to a missing file")?;
                fs::hard_link(original, &place)?;
            }
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                let mut file = File::create_new(&place)?;
                io::copy(&mut entry, &mut file)?;
                // One user owns every file in the sandbox, so it gets whatever anyone had.
                let is_program = entry.header().mode()? & 0o111 != 0;
                let mode = if is_program { 0o755 } else { 0o644 };
                file.set_permissions(Permissions::from_mode(mode))?;
            }
            // Devices and pipes are left out.
            _ => {}
        }
        for ancestor in place.ancestors() {
            if !added.insert(ancestor.to_owned()) {
                break;
            }
        }
        Ok(())
    }

    fn count(&mut self, bytes: u64) -> Result<()> {
        self.bytes += bytes;
        self.entries += 1;
        ensure!(
            self.bytes <= limits::ROOT_FS_BYTES,
            limits::too_large("the unpacked image", limits::ROOT_FS_BYTES)
        );
        ensure!(
            self.entries <= limits::ROOT_FS_ENTRIES,
            "the image is over the limit of {} files",
            limits::ROOT_FS_ENTRIES
        );
        Ok(())
    }
}

/// It follows no link.
fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn remove_lower(folder: &Path, added: &HashSet<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !added.contains(&entry.path()) {
            remove(&entry.path())?;
        } else if entry.file_type()?.is_dir() {
            remove_lower(&entry.path(), added)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry is a name, a type, and its content or its link's target.
    fn layer(entries: &[(&str, EntryType, &str)]) -> Vec<u8> {
        let mut builder = tar::Builder::new(Vec::new());
        for &(name, kind, text) in entries {
            let mut header = tar::Header::new_gnu();
            // The crate's own setter refuses the names that matter here.
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_entry_type(kind);
            header.set_mode(0o4755);
            let content = if kind.is_file() { text } else { "" };
            if !kind.is_file() {
                header.set_link_name_literal(text).unwrap();
            }
            header.set_size(content.len() as u64);
            header.set_cksum();
            builder.append(&header, content.as_bytes()).unwrap();
        }
        builder.into_inner().unwrap()
    }

    fn beside_a_victim() -> (tempfile::TempDir, RootFs) {
        let outside = tempfile::tempdir().unwrap();
        fs::write(outside.path().join("victim"), "intact").unwrap();
        fs::create_dir(outside.path().join("root")).unwrap();
        let root = RootFs::new(outside.path().join("root"));
        (outside, root)
    }

    #[test]
    fn no_layer_reaches_outside_its_folder() {
        use EntryType::{Link, Regular, Symlink};
        for attempt in 0..8 {
            let (outside, mut root) = beside_a_victim();
            let folder = outside.path().to_str().unwrap();
            let victim = format!("{folder}/victim");
            let attempts: [&[_]; 8] = [
                &[("../victim", Regular, "lost")],
                &[("a", Symlink, folder), ("a/victim", Regular, "lost")],
                &[("a", Symlink, ".."), ("a/new", Regular, "lost")],
                &[("a", Symlink, &victim), ("a", Regular, "lost")],
                &[("a", Symlink, ".."), ("a/.wh.victim", Regular, "")],
                &[("a", Symlink, folder), ("a/.wh..wh..opq", Regular, "")],
                &[(".wh...", Regular, "")],
                &[("b", Symlink, &victim), ("a", Link, "b")],
            ];
            let _refused_or_kept_inside = root.apply(&layer(attempts[attempt])[..]);

            assert_eq!(fs::read_to_string(&victim).unwrap(), "intact", "{attempt}");
            assert_eq!(fs::read_dir(folder).unwrap().count(), 2, "{attempt}");
            let read = root.file("a").map(|file| fs::read_to_string(file).unwrap());
            assert_ne!(read.as_deref(), Some("intact"), "{attempt}");
        }
    }

    #[test]
    fn layers_stack_through_links_and_whiteouts() {
        use EntryType::{Link, Regular, Symlink};
        let (_outside, mut root) = beside_a_victim();
        let lower = [
            ("usr/bin/old", Regular, "old"),
            ("etc/gone", Regular, "gone"),
            ("opt/lower", Regular, "lower"),
            ("bin", Symlink, "/usr/bin"),
        ];
        let upper = [
            ("bin/new", Regular, "new"),
            ("bin/twin", Link, "bin/old"),
            ("etc/.wh.gone", Regular, ""),
            ("opt/upper", Regular, "upper"),
            ("opt/.wh..wh..opq", Regular, ""),
        ];
        root.apply(&layer(&lower)[..]).unwrap();
        root.apply(&layer(&upper)[..]).unwrap();

        let read = |path| Some(fs::read_to_string(root.file(path)?).unwrap());
        assert_eq!(read("/usr/bin/new").as_deref(), Some("new"));
        assert_eq!(read("/bin/twin").as_deref(), Some("old"));
        assert_eq!(read("/opt/upper").as_deref(), Some("upper"));
        assert_eq!((read("/etc/gone"), read("/opt/lower")), (None, None));
        let mode = root.file("bin/new").unwrap().metadata().unwrap();
        assert_eq!(mode.permissions().mode() & 0o7777, 0o755);
    }
}
