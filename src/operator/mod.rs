//! An operator, whatever its packaging, and the versions of one package.

pub mod inspection;
mod lineage;
pub mod own_image;
mod package;
mod stretches;
mod watch;

pub use lineage::Lineage;
pub use package::{Package, Upgrade};
pub use watch::Watch;
