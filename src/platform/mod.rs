//! What a cluster has before any operator is installed.

mod built_in;
mod release;
pub mod resources;

pub use built_in::{ProvidedRole, aggregated_into};
pub use release::Release;

/// The cluster that an operator is installed on.
#[derive(Clone, Copy, Default)]
pub struct Platform {
    /// The release to judge against, in place of those that a bundle claims.
    pub kubernetes: Option<Release>,
    pub openshift: Option<Release>,
}

impl Platform {
    /// The newest Kubernetes that the user has named, by itself or through OpenShift.
    pub fn stated_kubernetes(&self) -> Option<Release> {
        self.kubernetes.max(self.openshift.map(Release::kubernetes))
    }
}
