//! The releases of Kubernetes and OpenShift that a bundle says it runs on.

use super::{Bundle, Declaration};
use crate::platform::Release;
use crate::yaml::Node;

/// The key, in `metadata/annotations.yaml`, of the releases whose catalogs take the bundle.
pub const OPENSHIFT_VERSIONS: &str = "com.redhat.openshift.versions";
/// The type of the property that keeps a cluster from upgrading past a release.
pub const MAX_OPENSHIFT: &str = "olm.maxOpenShiftVersion";

/// The value of [`OPENSHIFT_VERSIONS`]. Both ends are in the range.
#[derive(Clone, Copy)]
pub struct OpenShiftRange {
    pub from: Release,
    /// `None` for a range with no end.
    pub to: Option<Release>,
}

impl OpenShiftRange {
    /// What a bundle targets when it gives no range.
    pub const EVERY_RELEASE: Self = Self {
        from: Release::FIRST_OPENSHIFT_4,
        to: None,
    };

    /// `v4.12` and the list `v4.5,v4.6` have no end. `=v4.12` and `v4.12-v4.15` do.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(only) = text.trim().strip_prefix('=') {
            return Self::between(only, only);
        }
        if let Some((from, to)) = text.split_once('-') {
            return Self::between(from, to);
        }
        let listed: Option<Vec<Release>> = text.split(',').map(Release::parse_minor).collect();
        let from = listed?.into_iter().min()?;
        Some(Self { from, to: None })
    }

    fn between(from: &str, to: &str) -> Option<Self> {
        let from = Release::parse_minor(from)?;
        let to = Release::parse_minor(to)?;
        if from > to {
            return None;
        }
        Some(Self { from, to: Some(to) })
    }

    pub fn contains(self, release: Release) -> bool {
        self.from <= release && self.to.is_none_or(|to| release <= to)
    }
}

/// One value of the property [`MAX_OPENSHIFT`].
pub struct MaxOpenShift<'a> {
    /// The value as it is written.
    pub text: String,
    /// The value itself, or the annotation whose string holds it.
    pub node: Node<'a>,
}

impl<'a> MaxOpenShift<'a> {
    fn written_at(node: Node<'a>) -> Self {
        let text = node.text().to_owned();
        Self { text, node }
    }

    pub fn release(&self) -> Option<Release> {
        Release::parse(&self.text)
    }
}

impl<'a> Bundle<'a> {
    /// The release in `minKubeVersion`, if that can be read.
    pub fn min_kubernetes(&self) -> Option<Release> {
        Release::parse(self.csv.min_kube_version().text())
    }

    pub fn openshift_versions(&self) -> Node<'a> {
        self.annotations.entry(OPENSHIFT_VERSIONS)
    }

    /// Each value of `olm.maxOpenShiftVersion`, wherever it is given. There should be at most one.
    pub fn max_openshift(&self) -> Vec<MaxOpenShift<'a>> {
        let mut maximums = Vec::new();
        for value in maximum_values(self.declared_properties()) {
            maximums.push(MaxOpenShift::written_at(value));
        }
        // A catalog's entry repeats what the annotation says, so only one of the two is read.
        if !self.csv.properties_annotation().exists() {
            for value in maximum_values(self.properties_in_catalog()) {
                maximums.push(MaxOpenShift::written_at(value));
            }
        } else if let Some(annotated) = self.annotated_properties() {
            for value in maximum_values(annotated.properties()) {
                maximums.push(MaxOpenShift {
                    text: value.text().to_owned(),
                    node: annotated.annotation,
                });
            }
        }
        maximums
    }
}

fn maximum_values<'a>(
    properties: impl Iterator<Item = Declaration<'a>>,
) -> impl Iterator<Item = Node<'a>> {
    properties
        .filter(|property| property.type_name() == MAX_OPENSHIFT)
        .map(|property| property.value())
}
