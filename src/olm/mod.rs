//! OLM's documents: bundles, their CSVs, catalogs and the upgrade graph.

mod bundle;
mod bundle_annotation;
mod bundle_files;
pub mod catalog;
mod catalog_input;
pub mod claims;
mod csv;
pub mod csv_schema;
mod declarations;
mod examples;
pub mod graph;
mod kinds;
mod mode;
pub mod properties;
pub mod repository;
pub mod shape;
pub mod size;
mod version;
mod version_range;
pub mod webhook_faults;

pub use bundle::Bundle;
pub use bundle_annotation::BundleAnnotation;
pub use bundle_files::{ANNOTATION_PREFIX, BundleFiles, CatalogEntry, Form, bundle_annotation_key};
pub use csv::{
    ApiServiceDescription, CSV_KIND, CrdDescription, Csv, Icon, Link, Maintainer, Permission,
    Webhook, WebhookRule,
};
pub use declarations::{AnnotatedProperties, Declaration};
pub use examples::Api;
pub use kinds::may_ship_in_bundle;
pub use mode::Mode;
pub use repository::PackageFolder;
pub use version::{Rank, folder_version};
pub use version_range::VersionRange;
