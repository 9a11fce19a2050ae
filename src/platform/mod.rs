//! What a cluster has before any operator is installed, and which pods it admits.

mod built_in;
pub mod constraints;
pub mod monitoring;
mod namespaces;
mod pod;
pub mod pod_security;
mod release;
pub mod removal;
pub mod resources;

pub use built_in::{ProvidedRole, Reach, aggregated_into};
pub use pod::Objection;
pub use release::Release;

/// The cluster that an operator is installed on.
#[derive(Clone, Copy, Default)]
pub struct Platform {
    /// `None` while nothing has said. It is then judged as Kubernetes, but a role of OpenShift's is
    /// not taken to be absent.
    pub distribution: Option<Distribution>,
    /// The release to judge against, in place of those that a bundle claims.
    pub kubernetes: Option<Release>,
    /// Only a chart's `kubeVersion` can tell one patch from another.
    pub kubernetes_patch: u32,
    pub openshift: Option<Release>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum, serde::Serialize,
)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lowercase")]
pub enum Distribution {
    Kubernetes,
    OpenShift,
}

impl std::fmt::Display for Distribution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Kubernetes => "Kubernetes",
            Self::OpenShift => "OpenShift",
        })
    }
}

impl Platform {
    /// The newest Kubernetes that the user has named, by itself or through OpenShift.
    pub fn stated_kubernetes(&self) -> Option<Release> {
        self.kubernetes.max(self.openshift.map(Release::kubernetes))
    }

    /// Takes weaker evidence of the distribution, where there has been none so far.
    #[must_use]
    pub fn or(mut self, distribution: Option<Distribution>) -> Self {
        self.distribution = self.distribution.or(distribution);
        self
    }

    pub fn judged_as(&self) -> Distribution {
        self.distribution.unwrap_or(Distribution::Kubernetes)
    }

    pub fn is_openshift(&self) -> bool {
        self.judged_as() == Distribution::OpenShift
    }
}
