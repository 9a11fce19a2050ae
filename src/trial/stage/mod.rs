//! The cluster that an operator is tried in: a real API server, and stand-ins for all the rest.

pub mod aggregation;
mod api;
mod audit;
mod certificates;
mod control_plane;
mod egress;
mod health;
mod programs;
pub mod readiness;
pub mod scenery;
pub mod stand_in_api;

pub use api::{Api, ApiError, Kind, items, text};
pub use audit::{Entry, Progress};
pub use certificates::Authority;
pub use control_plane::Stage;
pub use egress::Endpoint;
pub use health::Health;
pub use programs::Programs;
