//! Container images, from registries and from archives on disk. Layers are read in memory,
//! but for an image that is to be run, which becomes a [`RootFs`].
//!
//! A [`Location`] opens as a [`Store`] of manifests and blobs, from which a [`Manifest`] unpacks
//! its [`Layers`]. A request to a registry passes through `remote` (the cache), `client` (logins
//! and retries) and `transport` (HTTP).

mod archive;
mod cache;
mod client;
mod credentials;
mod digest;
mod failed_try;
mod inspect;
mod layers;
mod location;
mod login;
mod manifest;
mod network;
mod path;
mod remote;
mod retry;
mod root_fs;
mod store;
mod tag_list;
mod tarball;
mod token;
mod transport;
mod unobtainable;

pub use archive::{Archive, Archived};
pub use cache::{Cache, CachedFile};
pub use inspect::Inspector;
pub use layers::Layers;
pub use location::Location;
pub use manifest::{ContainerConfig, Manifest};
pub use network::{Network, RegistrySettings};
pub use path::normalize;
pub use remote::Registries;
pub use root_fs::RootFs;
pub use store::Store;
pub use transport::choose_tls_provider;
