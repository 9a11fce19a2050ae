//! The resources that Kubernetes, OpenShift and OLM serve.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;

use super::{Platform, Release};
use crate::text::table_rows;

/// One version of one kind.
pub struct Resource {
    /// Empty for the core group.
    pub group: &'static str,
    pub version: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
    pub is_namespaced: bool,
    /// Kubernetes itself serves it, and not OpenShift or OLM.
    pub is_kubernetes: bool,
    /// OpenShift serves it, and its releases below are OpenShift's.
    pub is_openshift: bool,
    /// The first release with this version, if that is known.
    pub since: Option<Release>,
    /// The first release without this version. A removal that is only planned does not count.
    pub removed: Option<Release>,
    /// The `apiVersion` that took its place, which may since have gone too.
    replacement: &'static str,
    /// The import path of its Go type.
    pub go_package: &'static str,
    /// kubectl's abbreviations, separated by commas.
    pub short_names: &'static str,
}

impl Resource {
    fn of_row(row: Vec<&'static str>) -> Self {
        let [
            group,
            version,
            kind,
            plural,
            scope,
            platform,
            since,
            removed,
            replacement,
            short_names,
            go_package,
        ] = row.try_into().expect("resources.tsv has these columns");
        let is_openshift = platform == "openshift";
        let newest = if is_openshift {
            Release::NEWEST_OPENSHIFT
        } else {
            Release::NEWEST_KUBERNETES
        };
        Self {
            group,
            version,
            kind,
            plural,
            is_namespaced: scope == "Namespaced",
            is_kubernetes: platform == "kubernetes",
            is_openshift,
            since: Release::parse(since),
            removed: Release::parse(removed).filter(|&release| release <= newest),
            replacement,
            go_package,
            short_names,
        }
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() {
            self.version.to_owned()
        } else {
            format!("{}/{}", self.group, self.version)
        }
    }

    /// The same kind in a version that is still served, in its own group or the one that it moved to.
    pub fn successor(&self) -> Option<&'static Resource> {
        let moved_to = self.replacement.split_once('/').map(|(group, _)| group);
        let namesakes = named(self.plural).iter().copied();
        namesakes
            .filter(|other| other.group == moved_to.unwrap_or(self.group))
            .filter(|other| other.removed.is_none() && !other.is_alpha())
            .min_by_key(|other| other.is_beta())
    }

    pub fn is_alpha(&self) -> bool {
        self.version.contains("alpha")
    }

    fn is_beta(&self) -> bool {
        self.version.contains("beta")
    }

    /// Whether a cluster of this release serves it with no flag set.
    fn is_served_in(&self, release: Release) -> bool {
        let is_new_beta = self.is_beta() && self.since >= Some(FIRST_WITH_BETAS_OFF);
        let is_off = self.is_kubernetes && (self.is_alpha() || is_new_beta);
        !is_off && self.since <= Some(release) && self.removed.is_none_or(|end| release < end)
    }
}

/// From this Kubernetes on, a new beta API is off by default.
const FIRST_WITH_BETAS_OFF: Release = Release(1, 24);

/// What a platform serves with nothing installed. Where it names no release, its newest counts.
pub fn served_on(platform: Platform) -> impl Iterator<Item = &'static Resource> {
    let kubernetes = platform.stated_kubernetes();
    ALL.iter().filter(move |resource| {
        if resource.is_kubernetes {
            resource.is_served_in(kubernetes.unwrap_or(Release::NEWEST_KUBERNETES))
        } else {
            // OpenShift comes with OLM.
            platform.is_openshift()
                && resource.is_served_in(platform.openshift.unwrap_or(Release::NEWEST_OPENSHIFT))
        }
    })
}

/// The whole table. Its header names its sources.
pub static ALL: LazyLock<Vec<Resource>> = LazyLock::new(|| {
    let rows = table_rows(include_str!("../data/resources.tsv"));
    rows.map(Resource::of_row).collect()
});

type Index = HashMap<&'static str, Vec<&'static Resource>>;

static BY_PLURAL: LazyLock<Index> =
    LazyLock::new(|| ALL.iter().into_group_map_by(|resource| resource.plural));

static BY_GROUP: LazyLock<Index> =
    LazyLock::new(|| ALL.iter().into_group_map_by(|resource| resource.group));

/// Every version of every group's resource of this name.
pub fn named(plural: &str) -> &'static [&'static Resource] {
    BY_PLURAL.get(plural).map_or(&[], Vec::as_slice)
}

/// Every version of every resource of a group.
pub fn in_group(group: &str) -> &'static [&'static Resource] {
    BY_GROUP.get(group).map_or(&[], Vec::as_slice)
}

/// No platform has it built in, so a CRD or an API service must bring it.
pub fn is_custom_group(group: &str) -> bool {
    in_group(group).is_empty()
}

/// Any one version of a resource.
pub fn find(group: &str, plural: &str) -> Option<&'static Resource> {
    let mut namesakes = named(plural).iter().copied();
    namesakes.find(|resource| resource.group == group)
}

/// One version of any built-in kind.
pub fn kind_in(group: &str, version: &str, kind: &str) -> Option<&'static Resource> {
    let mut resources = in_group(group).iter().copied();
    resources.find(|known| known.version == version && known.kind == kind)
}

/// The Kubernetes release that removed a resource's last version from this group.
pub fn gone_since(group: &str, resource: &str) -> Option<Release> {
    last_removal(kubernetes_versions(resource).filter(|known| known.group == group))
}

/// As [`gone_since`], but `None` for a resource that lives on in another group, as the deployments
/// of `extensions` do in `apps`.
pub fn gone_from_every_group_since(group: &str, resource: &str) -> Option<Release> {
    gone_since(group, resource)?;
    last_removal(kubernetes_versions(resource))
}

/// The versions of a resource in all of Kubernetes' own groups.
fn kubernetes_versions(resource: &str) -> impl Iterator<Item = &'static Resource> {
    let namesakes = named(without_subresource(resource)).iter().copied();
    namesakes.filter(|known| known.is_kubernetes)
}

/// The release that removed the last of these versions. `None` while any of them is served.
pub(super) fn last_removal(versions: impl Iterator<Item = &'static Resource>) -> Option<Release> {
    let mut last = None;
    for version in versions {
        let removed = version.removed?;
        last = last.max(Some(removed));
    }
    last
}

/// Whether a rule on this resource can have an effect on a cluster with nothing installed.
pub fn is_known(group: &str, plural: &str) -> bool {
    find(group, plural).is_some() || is_virtual(group, plural)
}

/// Whether it is a resource that discovery does not list, and that some release asks the authorizer
/// about all the same, as it does for impersonation.
fn is_virtual(group: &str, plural: &str) -> bool {
    match group {
        "" => matches!(plural, "users" | "groups" | "securitycontextconstraints"),
        "authentication.k8s.io" => matches!(
            plural,
            "userextras" | "uids" | "users" | "groups" | "serviceaccounts" | "nodes"
        ),
        "certificates.k8s.io" => plural == "signers",
        "extensions" => plural == "replicationcontrollers",
        _ => false,
    }
}

/// Whether a rule on this group and resource is sure to match nothing, whatever is installed.
pub fn names_nothing(group: &str, resource: &str) -> bool {
    // It is an `apiVersion`, such as `apps/v1`, in the place of a group.
    if group.contains('/') {
        return true;
    }
    let plural = without_subresource(resource);
    if group == "*" || matches!(plural, "" | "*") {
        return false;
    }
    !takes_new_resources(group) && !is_known(group, plural)
}

/// Kubernetes' own groups take no new resources, and the group of a CRD must have a dot.
fn takes_new_resources(group: &str) -> bool {
    match in_group(group).first() {
        Some(resource) => !resource.is_kubernetes,
        None => group.contains('.'),
    }
}

/// The plural that controller-gen gives a regular English word.
pub fn plural_of(kind: &str) -> String {
    const TAKE_ES: [&str; 5] = ["ss", "us", "x", "ch", "sh"];
    let name = kind.to_ascii_lowercase();
    if let Some(stem) = name.strip_suffix('y')
        && !stem.ends_with(['a', 'e', 'i', 'o', 'u'])
    {
        format!("{stem}ies")
    } else if TAKE_ES.iter().any(|ending| name.ends_with(ending)) {
        name + "es"
    } else if name.ends_with('s') {
        // It is plural already, as `Settings` is.
        name
    } else {
        name + "s"
    }
}

/// `pods` of `pods/log`.
pub fn without_subresource(resource: &str) -> &str {
    match resource.split_once('/') {
        Some((plural, _)) => plural,
        None => resource,
    }
}

/// As kubectl writes it: `pods`, `deployments.apps`, `deployments.apps/scale`.
pub fn qualified(group: &str, resource: &str) -> String {
    if group.is_empty() {
        return resource.to_owned();
    }
    match resource.split_once('/') {
        Some((plural, subresource)) => format!("{plural}.{group}/{subresource}"),
        None => format!("{resource}.{group}"),
    }
}
