//! File-based catalogs, split by package so that only a few packages are in memory at a time.

mod base;
pub mod embedded;
mod files;
mod index_ignore;
mod share;

pub use base::BaseCatalog;
pub use files::{CatalogFile, CatalogFiles};
pub use index_ignore::INDEX_IGNORE;
pub use share::Share;
