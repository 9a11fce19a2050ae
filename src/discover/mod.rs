//! Lists every unit that the targets hold. It does not decide which of them are checked.

mod bundle_folder;
mod catalog_root;
mod changes;
mod content;
mod git;
mod image;
pub mod layout;
mod target;
mod unit;
mod walk;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::registry::{Archive, Location, Registries};

pub use bundle_folder::BundleFolder;
pub use catalog_root::CatalogRoot;
pub use changes::Changes;
pub use image::{FoundImage, Head, SQLITE};
pub use target::Target;
pub use unit::{Found, Place, Unit};
pub use walk::bundles_beside;

/// One target, and all that it holds.
pub struct Survey {
    pub place: Place,
    /// The folder or file that was walked, as it was typed. Images and archives have none.
    pub walked: Option<PathBuf>,
    pub units: Vec<Unit>,
}

/// One survey for each target, in order. A target that cannot be read holds one unreadable unit.
pub fn survey_all(targets: &[String], registries: &Registries) -> Vec<Survey> {
    targets
        .par_iter()
        .map(|typed| {
            survey(typed, registries).unwrap_or_else(|error| {
                let shown = Target::redacted(typed);
                let place = Place::of_typed(&shown);
                Survey::of_one(Unit::new(
                    shown,
                    place,
                    Found::Unreadable(format!("{error:#}")),
                ))
            })
        })
        .collect()
}

fn survey(typed: &str, registries: &Registries) -> Result<Survey> {
    let named = Place::Named(typed.to_owned());
    Ok(match Target::parse(typed)? {
        Target::Stdin => Survey::of_one(Unit::new(typed.to_owned(), named, Found::Stdin)),
        Target::Image(reference) => {
            let head = Head::read(&registries.open(&reference)?)?;
            Survey::of_one(image::unit(
                typed.to_owned(),
                named,
                Location::Registry(reference),
                head,
            ))
        }
        Target::Path(path) if Archive::is_at(&path) => Survey {
            place: Place::of_path(&path),
            walked: None,
            units: image::in_archive(&path)?,
        },
        Target::Path(path) => survey_path(&path)?,
    })
}

fn survey_path(path: &Path) -> Result<Survey> {
    ensure!(!content::is_sqlite(path), SQLITE);
    let walk = walk::target(path);
    Ok(Survey {
        place: Place::of_path(&walk.root),
        walked: Some(walk.root),
        units: walk.units,
    })
}

impl Survey {
    fn of_one(unit: Unit) -> Self {
        Self {
            place: unit.place.clone(),
            walked: None,
            units: vec![unit],
        }
    }
}
