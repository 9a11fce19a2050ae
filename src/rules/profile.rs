//! Sets of rules that are not always on.

use crate::olm::PackageFolder;
use crate::platform::Distribution;

/// A set of rules that is one catalog's policy, or one installer's limits.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// OperatorHub's rules for a listing and for a repository's layout
    Operatorhub,
    /// OperatorHub's rules, and the policy of OpenShift's community repository
    Community,
    /// OperatorHub's rules, and the policy of Red Hat's certified repository
    Certified,
    /// The certified repository's rules, and the annotations that Red Hat Marketplace requires
    Marketplace,
    /// What OLM v1 refuses to install or upgrade
    OlmV1,
    /// Only the default rules, even inside an operator repository
    None,
}

impl std::fmt::Display for Profile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        clap::ValueEnum::to_possible_value(self)
            .map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

impl Profile {
    /// Those of the repositories whose catalogs are for OpenShift.
    pub const OF_OPENSHIFT: [Self; 3] = [Self::Community, Self::Certified, Self::Marketplace];

    /// Where the catalogs of the profiles that a user names are installed.
    pub fn distribution_of_named(profiles: &[Self]) -> Option<Distribution> {
        let is_hub = profiles.contains(&Self::Operatorhub);
        Self::distribution_of_inferred(profiles).or(is_hub.then_some(Distribution::Kubernetes))
    }

    /// As [`Self::distribution_of_named`]. OperatorHub's profile says nothing here, since it is also
    /// that of any repository which is not recognized.
    pub fn distribution_of_inferred(profiles: &[Self]) -> Option<Distribution> {
        let mut of_openshift = Self::OF_OPENSHIFT.iter();
        of_openshift
            .any(|profile| profiles.contains(profile))
            .then_some(Distribution::OpenShift)
    }

    /// That of the operator repository which a package lies in, if it lies in one.
    pub fn of_repository(folder: &PackageFolder) -> Option<Self> {
        if !folder.is_in_repository() {
            return None;
        }
        Some(match folder.organization() {
            "community-operators" => Self::Community,
            "certified-operators" => Self::Certified,
            "redhat-marketplace" => Self::Marketplace,
            _ => Self::Operatorhub,
        })
    }
}

/// Who refuses a submission for a finding that is no error by its harm.
#[derive(Clone, Copy)]
pub enum Gate {
    /// The bundle validators, which olmscan stands in for wherever it runs.
    Validators,
    /// The pipeline of any operator repository.
    Pipelines,
    /// The pipelines of OpenShift's repositories, and not OperatorHub's.
    OpenShiftPipelines,
    /// The pipelines of the two community repositories.
    CommunityPipelines,
}

impl Gate {
    pub fn applies_under(self, profiles: &[Profile]) -> bool {
        let has = |wanted: &[Profile]| wanted.iter().any(|one| profiles.contains(one));
        match self {
            Self::Validators => true,
            Self::Pipelines => has(&Profile::OF_OPENSHIFT) || has(&[Profile::Operatorhub]),
            Self::OpenShiftPipelines => has(&Profile::OF_OPENSHIFT),
            Self::CommunityPipelines => has(&[Profile::Community, Profile::Operatorhub]),
        }
    }
}
