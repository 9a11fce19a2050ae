//! The files that `--keep` saves.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Options;
use super::redact::Redactor;
use crate::olm::Mode;
use crate::operator::Operator;

const LONGEST_NAME: usize = 100;

/// An operator's own folder. `number` tells apart those that have one name.
pub fn folder(
    options: &Options,
    operator: &Operator,
    number: impl FnOnce() -> usize,
) -> Result<Option<PathBuf>> {
    let Some(keep) = &options.keep else {
        return Ok(None);
    };
    let name = if operator.name.is_empty() {
        operator.package
    } else {
        operator.name
    };
    // The name comes from the bundle.
    let name = name.chars().take(LONGEST_NAME);
    let name: String = name
        .map(|c| {
            if c.is_ascii_alphanumeric() || c == '.' {
                c
            } else {
                '-'
            }
        })
        .collect();
    let folder = keep.join(format!("{}-{name}", number() + 1));
    fs::create_dir_all(&folder).with_context(|| format!("--keep {}", keep.display()))?;
    Ok(Some(folder))
}

/// `files` are names and their texts.
pub fn save(
    folder: &Path,
    mode: Option<Mode>,
    files: &[(String, String)],
    redactor: &Redactor,
) -> Result<()> {
    let folder = folder.join(mode.map_or("install", Mode::name));
    fs::create_dir_all(&folder)?;
    for (name, text) in files {
        let lines = redactor.apply(text);
        let lines = lines
            .lines()
            .map(|line| crate::text::inert(&line.replace('\t', "  ")) + "\n");
        fs::write(folder.join(name), lines.collect::<String>())?;
    }
    Ok(())
}
