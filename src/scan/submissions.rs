//! Which units are being submitted, and so are held to policy. The rest have been published.

use std::collections::HashSet;

use super::roles::Units;
use super::selection::Change;
use crate::operator::Package;
use crate::outcome::UnitKind;

/// The sources of the package's units that are named by themselves, or that `--since` finds new or
/// changed.
pub fn sources<'p>(package: &'p Package, units: &'p Units) -> HashSet<&'p str> {
    let mut sources = HashSet::new();
    for candidate in units.candidates {
        // No catalog has published a chart or plain manifests.
        if candidate.is_named
            || candidate.change == Change::Changed
            || candidate.kind != UnitKind::Bundle
        {
            sources.insert(candidate.source.as_str());
        }
    }
    for part in units.parts {
        if part.catalog.is_named || part.change == Change::Changed {
            sources.insert(part.catalog.source.as_str());
        }
    }
    // A pipeline checks a package's `ci.yaml` with whatever is submitted of the package.
    let is_changed = units
        .folder
        .is_some_and(|folder| folder.change == Change::Changed);
    if let Some(folder) = package.folder
        && (is_changed || !sources.is_empty())
    {
        sources.insert(folder.source.as_str());
    }
    sources
}
