//! OLM's documents: bundles, their CSVs, catalogs and the upgrade graph.

mod bundle;
pub mod catalog;
pub mod claims;
pub mod csv_schema;
mod examples;
pub mod graph;
mod input;
mod mode;
pub mod properties;
mod repository;
pub mod shape;
pub mod size;
mod version;
mod version_range;

pub use bundle::Bundle;
pub use examples::Api;
pub use input::{Form, Input};
pub use mode::Mode;
pub use repository::PackageFolder;
pub use version::folder_version;
pub use version_range::VersionRange;
