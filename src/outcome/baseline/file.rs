//! A baseline as it is stored. Fields are only ever added, and may all be absent.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Baseline, Entry, Summary};
use crate::discover::Place;
use crate::outcome::{Evidence, Report};
use crate::system::{atomic, disk};
use crate::text::{decode, json};

const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
struct Document {
    findings: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(flatten)]
    summary: Summary,
    /// From the baseline's folder, so that it holds in any checkout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    image: Option<String>,
    /// Joined by spaces.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    parts: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rests_on: Vec<Evidence>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        std::fs::read(path)
            .map_err(anyhow::Error::from)
            .and_then(|bytes| Self::parse(&decode(&bytes), path))
            .with_context(|| format!("the baseline {}", path.display()))
    }

    /// The baseline that is about to be overwritten, if there is one.
    pub(super) fn read_to_replace(path: &Path, report: &Report) -> Result<Option<Self>> {
        if !atomic::is_regular_file(path) {
            return Ok(None);
        }
        let text = decode(&std::fs::read(path)?);
        // Writing it anew is how a merge conflict in it is settled. Only a whole scan can do that.
        let is_whole = report.failures.is_empty() && report.account.is_whole();
        let is_json = serde_json::from_str::<Header>(&text).is_ok();
        if text.trim().is_empty() || (is_whole && !is_json) {
            return Ok(None);
        }
        Self::parse(&text, path)
            .map(Some)
            .context("the baseline that is there cannot be read, so its entries cannot be kept")
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        let Header { version } = serde_json::from_str(text)?;
        ensure!(
            version == VERSION,
            "it is of version {version}, and this olmscan reads version {VERSION}; upgrade it"
        );
        let Document { findings } = serde_json::from_str(text)?;
        let folder = folder_of(path);
        Ok(Self {
            entries: findings
                .into_iter()
                .map(|line| line.into_entry(&folder))
                .collect(),
            folder: Place::Path(folder),
        })
    }
}

/// One finding to a line, so that a change reads well in a diff.
pub fn write(path: &Path, entries: &[Entry]) -> Result<()> {
    let folder = folder_of(path);
    let lines = entries
        .iter()
        .map(|entry| format!("\n{}", json::to_string(&Line::of(entry, &folder))))
        .join(",");
    let text = format!("{{\"version\": {VERSION}, \"findings\": [{lines}\n]}}\n");
    atomic::replace(path, |mut file| file.write_all(text.as_bytes()))
        .context("cannot write the baseline")
}

/// A baseline that goes to a stream will most likely be saved in the working folder.
fn folder_of(baseline: &Path) -> PathBuf {
    if atomic::is_stream(baseline) {
        disk::real_path(Path::new("."))
    } else {
        disk::real_path(&disk::above(baseline))
    }
}

impl Line {
    fn of(entry: &Entry, folder: &Path) -> Self {
        let mut line = Self {
            summary: entry.summary.clone(),
            path: None,
            image: None,
            parts: entry.parts.iter().join(" "),
            rests_on: entry.rests_on.clone(),
        };
        match &entry.place {
            Some(Place::Path(path)) => {
                line.path = relative(path, folder).to_str().map(String::from)
            }
            Some(Place::Named(name)) => line.image = Some(name.clone()),
            None => {}
        }
        line
    }

    fn into_entry(self, folder: &Path) -> Entry {
        let place = match self.path {
            Some(path) => Some(Place::Path(resolved(Path::new(&path), folder))),
            None => self.image.map(Place::Named),
        };
        Entry {
            summary: self.summary,
            place,
            parts: self.parts.split_whitespace().map(String::from).collect(),
            rests_on: self.rests_on,
        }
    }
}

/// The way from `folder` to `path`. Both are real paths.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path
        .components()
        .zip(folder.components())
        .take_while(|(ours, theirs)| ours == theirs)
        .count();
    let up = folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    if way.as_os_str().is_empty() {
        ".".into()
    } else {
        way
    }
}

/// The reverse of [`relative`]. The path may be gone, so the disk is not asked.
fn resolved(way: &Path, folder: &Path) -> PathBuf {
    let mut path = folder.to_owned();
    for step in way.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => {
                path.pop();
            }
            other => path.push(other),
        }
    }
    path
}
