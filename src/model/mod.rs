//! What a bundle says, as typed views of its located trees.

mod bundle;
pub mod catalog;
pub mod claims;
mod crd;
pub mod crd_faults;
pub mod csv_schema;
pub mod deployment_faults;
mod examples;
mod fault;
pub mod graph;
mod image;
mod input;
pub mod inspection;
pub mod legacy_rbac;
mod lineage;
mod mode;
pub mod names;
mod object;
mod own_image;
mod package;
pub mod properties;
mod quantity;
mod release;
mod repository;
pub mod resources;
mod roles;
pub mod schema;
pub mod selector;
pub mod shape;
pub mod size;
mod stretches;
mod tag;
mod version_range;
mod watch;
mod workload;

pub use bundle::Bundle;
pub use crd::Crd;
pub use examples::Api;
pub use fault::{Cause, Fault};
pub use image::Image;
pub use input::{Form, Input};
pub use lineage::Lineage;
pub use mode::Mode;
pub use object::Object;
pub use package::{Package, Upgrade};
pub use release::Release;
pub use repository::{PackageFolder, Profile};
pub use roles::{Binding, Permission, PolicyRule, RBAC_GROUP, Role, Subject};
pub use tag::{Standing, Tag, folder_version, numbers};
pub use version_range::VersionRange;
pub use watch::Watch;
pub use workload::{Container, Workload};

/// The rows of a data file, without its comments.
pub fn table_rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split('\t').collect())
}

/// Folded YAML leaves white space in it.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    let decode = |text: &str| base64::Engine::decode(&base64::prelude::BASE64_STANDARD, text).ok();
    decode(text).or_else(|| decode(&text.split_ascii_whitespace().collect::<String>()))
}
