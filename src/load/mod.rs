//! Reads the files of the units that discovery has found.

pub mod catalog;
pub mod chart;
pub mod code;
pub mod folder;
pub mod image;
pub mod manifests;

use anyhow::{Result, bail};

use crate::discover::{Found, Unit};
use crate::operator::Input;
use crate::registry::Registries;
use crate::yaml::FilePool;

/// The files of one operator.
pub fn input(
    unit: &Unit,
    values: &chart::Values,
    registries: &Registries,
    pool: &FilePool,
) -> Result<Input> {
    match &unit.found {
        Found::Bundle(bundle) => folder::bundle(bundle, pool),
        Found::BundleImage(found) => image::bundle(
            &found.head,
            &*found.location.open(registries)?,
            &unit.source,
            pool,
        ),
        Found::Chart(path) => chart::render(path, values, pool),
        Found::Manifests(path) => manifests::from_path(path, pool),
        Found::Stdin => manifests::from_stdin(),
        Found::Catalog(_) | Found::CatalogImage(_) => bail!("it is a catalog; name one bundle"),
        Found::Unsupported(reason) => bail!("{reason}"),
        Found::Unreadable(cause) => bail!("{cause}"),
    }
}
