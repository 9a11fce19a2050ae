//! Runs programs where they can reach nothing but what they are given.
//!
//! The control plane and each pod get a jail: bubblewrap, with a network of its own and none of the
//! host's files but its libraries. In the jail runs olmscan's own `keeper`. It starts the programs,
//! each container in a second bubblewrap, and relays connections through Unix sockets. Those
//! sockets are the only way in or out.

mod confine;
mod folder;
mod jail;
pub mod keeper;
mod plan;
pub mod relay;
mod running;

pub use folder::{RunFolder, remove_run_folder};
pub use jail::{LIBRARY_FOLDERS, Sandbox, find_on_path};
pub use plan::{Container, Inlet, Message, Mount, Outlet, Plan, Process, Source, Start};
pub use running::Running;
