//! The `openAPIV3Schema` of a CRD's version: what the API server refuses in one, and what differs
//! between two.

mod change;
mod compare;
mod defaults;
mod extensions;
mod flaw;
mod formats;
mod junctors;
mod keywords;
mod pattern;
mod resource_fields;
mod validate;

pub use change::{Break, Change};
pub use compare::changes;
pub use validate::Validator;
