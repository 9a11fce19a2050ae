//! When a cluster stopped serving one version of one built-in kind.

use super::Release;
use super::resources::{self, Resource};
use crate::kube::GroupVersion;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Removal {
    InKubernetes(Release),
    InOpenShift(Release),
    /// An alpha version, which no cluster serves by default. This Kubernetes has the stable one.
    Alpha(Release),
}

/// A version that is gone, and the `apiVersion` to move to.
pub struct Removed {
    pub removal: Removal,
    pub replacement: Option<String>,
}

impl Removal {
    /// The first Kubernetes on which it counts as gone.
    pub fn kubernetes(&self) -> Release {
        match *self {
            Self::InKubernetes(release) | Self::Alpha(release) => release,
            Self::InOpenShift(release) => release.kubernetes(),
        }
    }
}

/// `None` for a version that is still served, or for a kind that is not built in.
pub fn of(api_version: &str, kind: &str) -> Option<Removed> {
    let GroupVersion { group, version } = GroupVersion::parse(api_version);
    let Some(resource) = resources::kind_in(group, version, kind) else {
        return with_its_whole_version(group, version, kind);
    };
    let successor = resource.successor();
    let removal = match resource.removed {
        Some(release) if resource.is_openshift => Removal::InOpenShift(release),
        Some(release) => Removal::InKubernetes(release),
        None if resource.is_kubernetes && resource.is_alpha() => {
            Removal::Alpha(successor.filter(|next| next.version == "v1")?.since?)
        }
        None => return None,
    };
    Some(Removed {
        removal,
        replacement: successor.map(Resource::api_version),
    })
}

/// For a kind that the table lacks in this version, such as the ReplicaSet of `apps/v1beta1`.
fn with_its_whole_version(group: &str, version: &str, kind: &str) -> Option<Removed> {
    let in_group = resources::in_group(group).iter();
    let in_group = in_group.filter(|known| known.is_kubernetes);
    let current = in_group
        .clone()
        .find(|known| known.kind == kind)?
        .successor()?;
    let in_version = in_group.filter(|known| known.version == version);
    Some(Removed {
        removal: Removal::InKubernetes(resources::last_removal(in_version.copied())?),
        replacement: Some(current.api_version()),
    })
}
