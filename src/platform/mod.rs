//! What a cluster has before any operator is installed.

pub mod built_in;
mod release;
pub mod resources;

pub use release::Release;
