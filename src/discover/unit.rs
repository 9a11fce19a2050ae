//! A unit: one thing that is checked, or that looks as if it should be.

use std::path::{Path, PathBuf};

use super::{BundleFolder, CatalogRoot, FoundImage};
use crate::system::disk;

pub struct Unit {
    /// Its name in reports: its path as spelt from the target, or its image reference.
    pub source: String,
    pub place: Place,
    pub found: Found,
}

/// What a unit was taken for.
pub enum Found {
    Bundle(BundleFolder),
    BundleImage(FoundImage),
    /// A catalog's folder or file, or a template.
    Catalog(CatalogRoot),
    CatalogImage(FoundImage),
    Chart(PathBuf),
    Manifests(PathBuf),
    Stdin,
    /// Something that olmscan does not check, and why not.
    Unsupported(&'static str),
    /// It may be or hold anything. This is the cause.
    Unreadable(String),
}

/// Where a unit is, however the target was spelt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// Absolute, with no link in it.
    Path(PathBuf),
    /// An image reference, or standard input.
    Named(String),
}

impl Unit {
    pub fn new(source: String, place: Place, found: Found) -> Self {
        Self {
            source,
            place,
            found,
        }
    }
}

impl Place {
    pub fn of_path(path: &Path) -> Self {
        Self::Path(disk::real_path(path))
    }

    pub(super) fn of_typed(typed: &str) -> Self {
        if Path::new(typed).exists() {
            Self::of_path(Path::new(typed))
        } else {
            Self::Named(typed.to_owned())
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Named(_) => None,
        }
    }

    /// Whether `other` is this place, or lies within it.
    pub fn holds(&self, other: &Place) -> bool {
        match (self, other) {
            (Self::Path(outer), Self::Path(inner)) => inner.starts_with(outer),
            _ => self == other,
        }
    }
}
