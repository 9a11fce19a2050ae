//! Which units have changed since the base commit. The selection decides what follows from that.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use itertools::Itertools;

use super::Planner;
use crate::discover::{self, Changes, Found, Place, Survey, Unit, layout};
use crate::scan::Selection;
use crate::scan::selection::Change;
use crate::scan::setup::Setup;
use crate::system::disk;
use crate::text::counted;
use crate::yaml::is_manifest_name;

/// Whether the files that a unit is judged with, beside its own, have changed.
pub struct Feeds {
    needs_changed: bool,
    values_changed: bool,
}

impl Feeds {
    pub fn of(setup: &Setup, changes: &Changes) -> Self {
        Self {
            needs_changed: touches_any(&setup.sources, changes),
            values_changed: touches_any(&setup.values.files, changes),
        }
    }
}

fn touches_any(paths: &[PathBuf], changes: &Changes) -> bool {
    paths
        .iter()
        .any(|path| changes.touches(&disk::real_path(path)))
}

/// `None` without `--since`, and for an image or an archive. `known` spares asking git twice.
pub fn changes_around(
    survey: &Survey,
    selection: &Selection,
    known: &mut Vec<Rc<Changes>>,
) -> Result<Option<Rc<Changes>>> {
    let (Some(reference), Some(_), Some(real)) =
        (&selection.since, &survey.walked, survey.place.path())
    else {
        return Ok(None);
    };
    if let Some(changes) = known.iter().find(|changes| changes.is_about(real)) {
        return Ok(Some(changes.clone()));
    }
    let changes = Rc::new(Changes::since(reference, real)?);
    known.push(changes.clone());
    Ok(Some(changes))
}

pub fn change_of(unit: &Unit, changes: &Changes, feeds: &Feeds) -> Change {
    let Some(path) = unit.place.path() else {
        return Change::NotCompared;
    };
    let is_changed = match &unit.found {
        // In the oldest layout the bundles of a package share their CRDs.
        Found::Bundle(bundle) if !bundle.other_csvs.is_empty() => {
            feeds.needs_changed || changes.touches(&disk::above(path))
        }
        Found::Bundle(_) => feeds.needs_changed || changes.touches(path),
        Found::Chart(_) => feeds.needs_changed || feeds.values_changed || changes.touches(path),
        Found::Manifests(_) => feeds.needs_changed || changes.touches_files(path, is_manifest_name),
        _ => changes.touches(path),
    };
    if is_changed {
        Change::Changed
    } else {
        Change::Unchanged
    }
}

pub fn edits_of(unit: &Unit, changes: &Changes) -> Vec<String> {
    match (&unit.found, unit.place.path()) {
        (Found::Bundle(_), Some(path)) => changes.edits_of(path),
        _ => Vec::new(),
    }
}

impl Planner<'_> {
    /// The changes that no walk can meet: what is gone, and what is not checked out.
    pub(super) fn add_what_is_not_on_disk(
        &mut self,
        root: &Path,
        real_root: &Path,
        changes: &Changes,
    ) {
        let removed = changes.removed_bundles(real_root);
        let reshaped = removed
            .iter()
            .map(|bundle| disk::above(bundle))
            .chain(changes.reconfigured_packages(real_root));
        for real in reshaped.unique() {
            let Ok(below) = real.strip_prefix(real_root) else {
                continue;
            };
            let package: PathBuf = root.iter().chain(below).collect();
            if !layout::is_repository_package(&package)
                && discover::bundles_beside(&package).is_empty()
            {
                continue;
            }
            if let Some(folder) = &mut self.group_of_package(&package, Change::Changed).folder {
                let versions = removed
                    .iter()
                    .filter_map(|bundle| bundle.strip_prefix(&real).ok())
                    .filter(|below| below.iter().count() == 1);
                folder.removed = versions.map(|version| package.join(version)).collect();
                folder.change = Change::Changed;
            }
        }
        let absent = changes.not_checked_out(real_root);
        if let Some(first) = absent.first() {
            let source = root
                .join(first.strip_prefix(real_root).unwrap_or(first))
                .display()
                .to_string();
            let cause = format!(
                "it has changed and is not checked out ({} in all); \
                 widen the sparse checkout, or fetch the submodule",
                counted(absent.len(), "such path")
            );
            self.fail(&source, &Place::Path(real_root.to_owned()), cause);
        }
    }
}
