//! Kubernetes objects as typed views of located trees, and the API server's validation of them.

mod container;
mod crd;
pub mod crd_faults;
pub mod deployment_faults;
mod fault;
mod image;
pub mod legacy_conversion;
pub mod legacy_rbac;
pub mod metadata_faults;
pub mod names;
mod object;
pub mod quantity;
mod roles;
pub mod scheduling;
pub mod schema;
pub mod selector;
mod tag;
mod workload;

pub use container::{Container, EnvVar};
pub use crd::{CRD_KIND, Crd, CrdVersion};
pub use fault::{Cause, Fault};
pub use image::Image;
pub use object::{GroupVersion, KindlessObject, Object};
pub use roles::{Binding, PolicyRule, RBAC_GROUP, Role, Subject};
pub use tag::{Standing, Tag, numbers};
pub use workload::Workload;
