//! Images on disk: an OCI layout, as a folder or a tar file, and what `docker save` writes.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::json;

use super::manifest::Manifest;
use super::{Store, digest, layers};
use crate::limits;
use crate::system::disk::{self, read_limited};

enum Files {
    Folder(PathBuf),
    Tar(Mutex<File>, HashMap<String, Range<u64>>),
}

pub struct Archive {
    files: Files,
    pub images: Vec<Member>,
}

pub struct Member {
    /// Its tags or whole references, as the archive gives them.
    pub names: Vec<String>,
    /// `docker save` keeps no manifest, so there one is made up whose "digests" are paths.
    root: Result<String, Vec<u8>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Saved {
    config: String,
    repo_tags: Option<Vec<String>>,
    layers: Vec<String>,
}

impl Archive {
    pub fn is_at(path: &Path) -> bool {
        let mut start = Vec::new();
        let read = |file| layers::decompress(file)?.take(262).read_to_end(&mut start);
        path.join("oci-layout").is_file()
            || path.is_file()
                && File::open(path).and_then(read).is_ok()
                && start.ends_with(b"ustar")
    }

    pub fn open(path: &Path) -> Result<Self> {
        let mut archive = Self {
            files: if path.is_dir() {
                Files::Folder(path.into())
            } else {
                index_tar(path)?
            },
            images: Vec::new(),
        };
        let read = |name| {
            archive
                .file(name, limits::FILE_BYTES)
                .and_then(|file| Ok(read_limited(file, 0, limits::FILE_BYTES, name)?))
        };
        archive.images = match (read("index.json"), read("manifest.json")) {
            (Ok(index), _) => {
                let entries = Manifest::parse(&index)?
                    .manifests
                    .unwrap_or_default()
                    .into_iter();
                let names = [
                    "io.containerd.image.name",
                    "org.opencontainers.image.ref.name",
                ];
                let members = entries.map(|mut entry| Member {
                    names: names
                        .iter()
                        .filter_map(|key| entry.annotations.remove(*key))
                        .collect(),
                    root: Ok(entry.digest),
                });
                members.collect()
            }
            (_, Ok(list)) => {
                let saved: Vec<Saved> =
                    serde_json::from_slice(&list).context("manifest.json is malformed")?;
                let members = saved.into_iter().map(|image| {
                    let layers: Vec<_> = image.layers.iter().map(|path| json!({"digest": path})).collect();
                    let manifest = json!({"schemaVersion": 2, "config": {"digest": image.config}, "layers": layers});
                    Member { names: image.repo_tags.unwrap_or_default(), root: Err(manifest.to_string().into_bytes()) }
                });
                members.collect()
            }
            _ => bail!(
                "it is neither an OCI layout nor the output of `docker save`: it has no index.json or manifest.json"
            ),
        };
        ensure!(!archive.images.is_empty(), "it holds no image");
        Ok(archive)
    }

    /// The place in `images` of the one that a catalog names.
    pub fn find(&self, reference: &str) -> Option<usize> {
        let pinned = reference.split_once('@').map(|(_, digest)| digest);
        self.images.iter().position(|member| {
            member.names.iter().any(|name| name == reference)
                || pinned.is_some() && member.root.as_deref().ok() == pinned
        })
    }

    fn file(&self, name: &str, limit: u64) -> Result<tempfile::SpooledTempFile> {
        let name = layers::normalize(name).context("a path leads out of the archive")?;
        let mut copy = tempfile::spooled_tempfile(limits::MIB as usize);
        let size = match &self.files {
            Files::Folder(root) => {
                let path = root
                    .join(&name)
                    .canonicalize()
                    .with_context(|| name.clone())?;
                ensure!(
                    path.starts_with(root.canonicalize()?) && path.is_file(),
                    "{name} is not a file of the layout"
                );
                io::copy(&mut File::open(path)?.take(limit + 1), &mut copy)?
            }
            Files::Tar(file, places) => {
                let place = places
                    .get(&name)
                    .with_context(|| format!("the archive has no {name}"))?;
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(place.start))?;
                io::copy(
                    &mut (&*file).take((place.end - place.start).min(limit + 1)),
                    &mut copy,
                )?
            }
        };
        ensure!(size <= limit, limits::too_large(&name, limit));
        copy.rewind()?;
        Ok(copy)
    }
}

fn index_tar(path: &Path) -> Result<Files> {
    let (mut file, mut start) = (File::open(path)?, [0; 262]);
    if file.read_exact(&mut start).is_err() || !start.ends_with(b"ustar") {
        file = tempfile::tempfile()?;
        let size = io::copy(
            &mut layers::decompress(File::open(path)?)?.take(limits::UNPACKED_LAYER_BYTES + 1),
            &mut file,
        )?;
        ensure!(
            size <= limits::UNPACKED_LAYER_BYTES,
            limits::too_large("the unpacked archive", limits::UNPACKED_LAYER_BYTES)
        );
    }
    file.rewind()?;
    let (mut places, mut links) = (HashMap::new(), Vec::new());
    for (count, entry) in tar::Archive::new(&file).entries_with_seek()?.enumerate() {
        ensure!(
            count < limits::LAYER_ENTRIES,
            "the archive is over the limit of {} entries",
            limits::LAYER_ENTRIES
        );
        let entry = entry?;
        let Some(name) = layers::normalize(&entry.path()?.to_string_lossy()) else {
            continue;
        };
        match entry.link_name()? {
            Some(target) => links.extend(
                layers::normalize(&format!("{name}/../{}", target.display()))
                    .map(|target| (name, target)),
            ),
            None => drop(places.insert(
                name,
                entry.raw_file_position()..entry.raw_file_position().saturating_add(entry.size()),
            )),
        }
    }
    let linked: Vec<_> = links
        .into_iter()
        .filter_map(|(name, target)| Some((name, places.get(&target)?.clone())))
        .collect();
    places.extend(linked);
    Ok(Files::Tar(Mutex::new(file), places))
}

/// One image of an archive.
#[derive(Clone)]
pub struct Archived(pub Arc<Archive>, pub usize);

impl Store for Archived {
    fn manifest(&self, digest: Option<&str>) -> Result<Vec<u8>> {
        let wanted = match (digest, &self.0.images[self.1].root) {
            (Some(digest), _) => digest,
            (None, Ok(digest)) => digest,
            (None, Err(made_up)) => return Ok(made_up.clone()),
        };
        Ok(read_limited(
            self.blob(wanted, limits::MANIFEST_BYTES)?,
            0,
            limits::MANIFEST_BYTES,
            "the manifest",
        )?)
    }

    fn blob(&self, wanted: &str, limit: u64) -> Result<Box<dyn Read + '_>> {
        let is_saved = self.0.images[self.1].root.is_err();
        let path = if is_saved {
            wanted.to_owned()
        } else {
            digest::split(wanted).map(|(algorithm, hex)| format!("blobs/{algorithm}/{hex}"))?
        };
        let mut file = self.0.file(&path, limit)?;
        // `docker save` names most files for their digest. The oldest form, `ID/layer.tar`, has none to check.
        let named = format!(
            "sha256:{}",
            disk::name_of(Path::new(&path))
                .trim_start_matches("sha256:")
                .split('.')
                .next()
                .unwrap_or("")
        );
        if let Some(digest) = [wanted, &named]
            .into_iter()
            .find(|digest| digest::split(digest).is_ok())
        {
            digest::verify(&mut file, digest)?;
        }
        Ok(Box::new(file))
    }
}
