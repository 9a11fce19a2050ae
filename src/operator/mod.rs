//! An operator, whatever its packaging, and the versions of one package.

mod accounts;
mod input;
pub mod inspection;
mod lineage;
mod own_image;
mod package;
mod read;
mod stretches;
mod upgrades;
mod watch;

use semver::Version;

use crate::kube::{Binding, Container, Crd, Image, Object, Role, Workload};
use crate::olm::{Bundle, Form, Mode, Permission, Rank};
use crate::platform::{Distribution, resources};
use crate::yaml::{File, Node};

pub use input::{Input, PackagingFiles};
pub use lineage::Lineage;
pub use own_image::is_stock_sidecar;
pub use package::{Absence, MissingVersion, Package};
pub use upgrades::Upgrade;
pub use watch::{Watch, WatchSetting};

/// One release of an operator: what runs, what it is granted, and the APIs that it brings.
pub struct Operator<'a> {
    pub input: &'a Input,
    pub packaging: Packaging<'a>,
    pub package: &'a str,
    /// The CSV's name or the chart's. Plain manifests have none.
    pub name: &'a str,
    pub version: Option<Version>,
    /// `spec.version`, or a chart's `appVersion`.
    pub version_node: Node<'a>,
    /// Everything that is installed, but for the CSV.
    pub objects: Vec<Object<'a>>,
    pub workloads: Vec<Workload<'a>>,
    pub grants: WrittenGrants<'a>,
    pub crds: Vec<Crd<'a>>,
    own_container: Option<own_image::Choice>,
}

/// How an operator gets onto a cluster.
pub enum Packaging<'a> {
    /// OLM installs it.
    Bundle(Box<Bundle<'a>>),
    /// It is laid out as a bundle, and has no CSV that can be read.
    BundleWithoutCsv,
    Chart,
    Manifests,
}

/// RBAC as it is written. The `rbac` module works out what it comes to.
pub struct WrittenGrants<'a> {
    /// The CSV's, if there is one.
    pub permissions: Vec<Permission<'a>>,
    pub roles: Vec<Role<'a>>,
    pub bindings: Vec<Binding<'a>>,
}

impl<'a> Operator<'a> {
    pub fn bundle(&self) -> Option<&Bundle<'a>> {
        match &self.packaging {
            Packaging::Bundle(bundle) => Some(bundle),
            _ => None,
        }
    }

    pub fn rank(&self) -> Rank<'_> {
        match self.bundle() {
            Some(bundle) => bundle.rank(),
            None => Rank {
                version: &self.version,
                release: &None,
            },
        }
    }

    /// Whether its objects are applied as they are, with no OLM.
    pub fn is_applied_directly(&self) -> bool {
        matches!(self.packaging, Packaging::Chart | Packaging::Manifests)
    }

    /// OpenShift, if its bundle gives a range of that platform's releases.
    pub fn claimed_distribution(&self) -> Option<Distribution> {
        let range = self.bundle()?.openshift_versions();
        range.non_empty().map(|_| Distribution::OpenShift)
    }

    pub fn lacks_csv(&self) -> bool {
        matches!(self.packaging, Packaging::BundleWithoutCsv)
    }

    /// Whether only the part of the CSV that a catalog keeps is known.
    pub fn is_listing(&self) -> bool {
        self.bundle().is_some_and(Bundle::is_listing)
    }

    /// The install modes that it supports, narrowest first. Only a bundle has any.
    pub fn modes(&self) -> &[Mode] {
        self.bundle().map_or(&[], |bundle| &bundle.modes)
    }

    /// The supported modes other than AllNamespaces.
    pub fn namespaced_modes(&self) -> Vec<Mode> {
        self.modes()
            .iter()
            .copied()
            .filter(|&mode| mode != Mode::All)
            .collect()
    }

    pub fn supports(&self, mode: Mode) -> bool {
        self.modes().contains(&mode)
    }

    /// What has no channels may be in any.
    pub fn shares_channel(&self, other: &Operator) -> bool {
        match (self.bundle(), other.bundle()) {
            (Some(ours), Some(theirs)) => ours.shares_channel(theirs),
            _ => true,
        }
    }

    /// The name of the bundle's version folder.
    pub fn folder_name(&self) -> Option<&'a str> {
        self.input.bundle_files()?.folder_name.as_deref()
    }

    /// The version as it is spelt, else the folder's name.
    pub fn release(&self) -> &'a str {
        self.version_node
            .non_empty()
            .or(self.folder_name())
            .unwrap_or("")
    }

    /// Whether every file that ships with it was read, so that what is not here does not exist.
    pub fn is_complete(&self) -> bool {
        let is_part = match (
            &self.packaging,
            self.input.bundle_files().map(|files| files.form),
        ) {
            (_, Some(Form::LoneCsv | Form::Listing)) => true,
            (_, Some(Form::Embedded)) => self.objects.is_empty(),
            // A Deployment is often checked apart from the files that hold its RBAC.
            (Packaging::Manifests, _) | (_, Some(Form::Loose)) => self.grants.bindings.is_empty(),
            _ => false,
        };
        !is_part && self.input.broken_files().next().is_none()
    }

    /// For an operator that no rule judges, so that no finding would say what is wrong with it.
    pub fn ensure_whole(&self) -> anyhow::Result<()> {
        self.input
            .broken_files()
            .try_for_each(File::ensure_readable)?;
        anyhow::ensure!(!self.lacks_csv(), "it has no ClusterServiceVersion");
        Ok(())
    }

    /// The workload that runs the operator itself, and not a helper or a webhook.
    pub fn main_workload(&self) -> Option<&Workload<'a>> {
        Some(&self.workloads[self.own_container?.workload])
    }

    /// The container that runs the operator itself.
    pub fn own_container(&self) -> Option<&Container<'a>> {
        Some(&self.main_workload()?.containers[self.own_container?.container])
    }

    pub fn own_image(&self) -> Option<Image<'a>> {
        Some(self.own_container()?.image)
    }

    pub fn containers(&self) -> impl Iterator<Item = &Container<'a>> {
        self.workloads
            .iter()
            .flat_map(|workload| &workload.containers)
    }

    /// The image in the CSV's `containerImage` annotation.
    pub fn annotated_image(&self) -> Option<Image<'a>> {
        self.bundle()?.csv.annotated_image()
    }

    /// The images in the CSV's `relatedImages`.
    pub fn related_images(&self) -> impl Iterator<Item = Image<'a>> + use<'a> {
        let csv = self.bundle().map(|bundle| bundle.csv);
        csv.into_iter()
            .flat_map(|csv| csv.related_images())
            .map(|related| related.image)
    }

    pub fn suggested_namespace(&self) -> Option<String> {
        self.bundle()?.csv.suggested_namespace()
    }

    /// The CRDs that have a manifest here.
    pub fn shipped_crds(&self) -> impl Iterator<Item = (&Crd<'a>, Object<'a>)> {
        self.crds
            .iter()
            .filter_map(|crd| Some((crd, crd.manifest?)))
    }

    pub fn crd(&self, group: &str, plural: &str) -> Option<&Crd<'a>> {
        self.crds
            .iter()
            .find(|crd| crd.plural == plural && crd.group == group)
    }

    /// Whether a resource is known to have no namespace, from the CRDs or the built-in table.
    pub fn is_cluster_scoped(&self, group: &str, resource: &str) -> bool {
        let plural = resources::without_subresource(resource);
        match resources::find(group, plural) {
            Some(built_in) => !built_in.is_namespaced,
            None => self.crd(group, plural).is_some_and(Crd::is_cluster_scoped),
        }
    }
}
