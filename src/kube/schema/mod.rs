//! The `openAPIV3Schema` of a CRD's version.

mod change;
mod compare;
mod formats;

pub use change::{Break, Change};
pub use compare::changes;
