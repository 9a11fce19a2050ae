//! Turns the fixes of a report's findings into new contents for their files.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::outcome::{Failure, Finding, Fix, Safety};
use crate::system::{atomic, disk};
use crate::yaml::File;

/// The new content of one file.
pub struct Rewrite {
    pub path: String,
    pub old: String,
    pub new: String,
    /// How many findings it mends.
    pub mended: usize,
}

/// All that `--fix` does. It is planned once, from one report, so a dry run shows the whole of it.
#[derive(Default)]
pub struct FixPlan {
    pub rewrites: Vec<Rewrite>,
    /// The files that cannot be edited.
    pub failures: Vec<Failure>,
    /// Why single fixes were left out.
    pub refusals: Vec<String>,
}

impl FixPlan {
    pub fn of(findings: &[Finding], allows_unsafe: bool) -> Self {
        // Bundles may share a file, through a link or in the flat layout.
        let mut by_file: BTreeMap<PathBuf, Vec<&Fix>> = BTreeMap::new();
        for fix in findings.iter().filter_map(Finding::applicable_fix) {
            if allows_unsafe || fix.safety == Safety::Safe {
                by_file
                    .entry(disk::real_path(Path::new(&fix.path)))
                    .or_default()
                    .push(fix);
            }
        }
        let mut plan = Self::default();
        for mut fixes in by_file.into_values() {
            fixes.sort_by_key(|fix| fix.change.shifts_items());
            let path = &fixes[0].path;
            if let Err(error) = plan.add_file(path, &fixes) {
                plan.failures.push(Failure::new(
                    "--fix",
                    format!("cannot fix {path}: {error:#}"),
                ));
            }
        }
        plan
    }

    fn add_file(&mut self, path: &str, fixes: &[&Fix]) -> Result<()> {
        let old = String::from_utf8(std::fs::read(path)?)
            .ok()
            .context("only UTF-8 files are edited; save it as UTF-8")?;
        let mut file = File::new(path.to_owned(), old.as_bytes());
        ensure!(
            fixes.iter().all(|fix| fix.is_for(&file)),
            "it has changed since it was read"
        );
        let byte_order_mark = &old[..old.len() - file.text().len()];
        let mut mended = 0;
        for fix in fixes {
            match fix.change.apply(&file) {
                Ok(edited) => {
                    file = edited;
                    mended += 1;
                }
                Err(error) => self
                    .refusals
                    .push(format!("{path}: a fix was left out: {error}")),
            }
        }
        let new = format!("{byte_order_mark}{}", file.text());
        if new != old {
            self.rewrites.push(Rewrite {
                path: path.to_owned(),
                old,
                new,
                mended,
            });
        }
        Ok(())
    }

    /// Writes the files. One that cannot be written moves to `failures`.
    pub fn save(&mut self) {
        self.rewrites.retain(|rewrite| {
            let saved = atomic::replace(Path::new(&rewrite.path), |mut file| {
                file.write_all(rewrite.new.as_bytes())
            });
            if let Err(error) = &saved {
                self.failures.push(Failure::new(
                    "--fix",
                    format!("cannot write {}: {error}", rewrite.path),
                ));
            }
            saved.is_ok()
        });
    }
}
