//! What a bundle says, as typed views of its located trees.

mod bundle;
mod crd;
pub mod csv_schema;
mod image;
mod input;
pub mod legacy_rbac;
mod lineage;
mod mode;
pub mod names;
mod object;
mod own_image;
mod release;
pub mod resources;
mod roles;
mod tag;
mod watch;
mod workload;

pub use bundle::Bundle;
pub use crd::Crd;
pub use image::Image;
pub use input::{Form, Input};
pub use lineage::Lineage;
pub use mode::Mode;
pub use object::Object;
pub use release::Release;
pub use roles::{Binding, Permission, PolicyRule, RBAC_GROUP, Role, Subject};
pub use tag::{Standing, Tag, folder_version, numbers};
pub use watch::Watch;
pub use workload::{Container, Workload};

/// The rows of a data file, without its comments.
pub fn table_rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect())
}
