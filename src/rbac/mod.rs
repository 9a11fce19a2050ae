//! The one engine that says what a service account may do, and where.

mod access;

pub mod escalation;
mod index;
mod install;
pub mod invalid;
mod request;
mod role_ref;
mod setup;
pub mod suggest;

pub use access::{Access, Grant, Origin};
pub use install::{Install, Scope};
pub use request::{Request, STANDARD_VERBS};
pub use role_ref::{resolve_role, resolve_role_among};
pub use setup::Setup;
