//! The one engine that says what a service account may do, and where.

mod access;
mod answer;
mod binding;
pub mod escalation;
mod grant;
mod granting;
mod index;
mod install;
pub mod invalid;
mod request;
mod resource_name;
mod role_ref;
mod setup;
pub mod suggest;

pub use access::Access;
pub use answer::{Answer, UnknownRole};
pub use grant::{Grant, Origin};
pub use install::{Install, Scope};
pub use request::{Request, STANDARD_VERBS};
pub use resource_name::ResourceName;
pub use role_ref::{BoundRole, added_by_olm, bound_role};
pub use setup::Setup;
