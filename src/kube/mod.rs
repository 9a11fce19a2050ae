//! Kubernetes objects as typed views of located trees, and the API server's validation of them.

mod crd;
pub mod crd_faults;
pub mod deployment_faults;
mod fault;
mod image;
pub mod legacy_conversion;
pub mod legacy_rbac;
pub mod names;
mod object;
mod quantity;
mod roles;
pub mod schema;
pub mod selector;
mod tag;
mod workload;

pub use crd::Crd;
pub use fault::{Cause, Fault};
pub use image::Image;
pub use object::Object;
pub use roles::{Binding, PolicyRule, RBAC_GROUP, Role, Subject};
pub use tag::{Standing, Tag, numbers};
pub use workload::{Container, EnvVar, Workload};
