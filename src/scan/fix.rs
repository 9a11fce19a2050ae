//! Turns findings' fixes into new contents for their files.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::outcome::{Finding, Severity};
use crate::yaml::File;
use crate::yaml::edit::{self, Edit};

pub struct Rewrite {
    pub path: String,
    pub old: String,
    pub new: String,
    pub fixes: usize,
}

/// A fix that touches the text of an earlier one is left for the next round.
pub fn plan(findings: &[Finding], allows_unsafe: bool) -> Vec<Result<Rewrite>> {
    let mut by_file: BTreeMap<&str, Vec<&[Edit]>> = BTreeMap::new();
    let fixes = findings
        .iter()
        .filter(|finding| finding.severity > Severity::Note)
        .filter_map(|finding| finding.fix.as_ref());
    for fix in fixes.filter(|fix| allows_unsafe || !fix.is_unsafe) {
        let taken = by_file.entry(&fix.edits[0].path).or_default();
        let meets = |ours: &Edit| {
            taken.iter().copied().flatten().any(|theirs| {
                ours.range.start <= theirs.range.end && theirs.range.start <= ours.range.end
            })
        };
        if !fix.edits.iter().any(meets) {
            taken.push(&fix.edits);
        }
    }
    by_file
        .into_iter()
        .map(|(path, fixes)| rewrite(path, &fixes).with_context(|| format!("cannot fix {path}")))
        .collect()
}

fn rewrite(path: &str, fixes: &[&[Edit]]) -> Result<Rewrite> {
    let old = String::from_utf8(std::fs::read(path)?)
        .ok()
        .context("only UTF-8 files are edited; save it as that")?;
    let text = old.strip_prefix('\u{feff}').unwrap_or(&old);
    let edits: Vec<_> = fixes.iter().copied().flatten().collect();
    ensure!(
        edits[0].checksum == edit::checksum(text),
        "it has changed since it was read"
    );
    let new = old[..old.len() - text.len()].to_owned() + &edit::apply(text, &edits);
    File::new(path.into(), new.as_bytes())
        .ensure_readable()
        .context("the edit would break it")?;
    Ok(Rewrite {
        path: path.into(),
        old,
        new,
        fixes: fixes.len(),
    })
}

impl Rewrite {
    pub fn save(&self) -> Result<()> {
        crate::system::atomic::replace(Path::new(&self.path), |mut file| {
            file.write_all(self.new.as_bytes())
        })
        .with_context(|| format!("cannot write {}", self.path))
    }

    /// A patch that `git apply` takes.
    pub fn diff(&self) -> String {
        let path = crate::text::inert(self.path.trim_start_matches("./").trim_start_matches('/'));
        similar::TextDiff::from_lines(&self.old, &self.new)
            .unified_diff()
            .header(&format!("a/{path}"), &format!("b/{path}"))
            .to_string()
    }
}
