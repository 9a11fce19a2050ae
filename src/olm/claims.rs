//! The releases of Kubernetes and OpenShift that a bundle says it runs on.

use super::Bundle;
use crate::platform::Release;
use crate::yaml::{File, Node};

pub const OPENSHIFT_VERSIONS: &str = "com.redhat.openshift.versions";
pub const MAX_OPENSHIFT: &str = "olm.maxOpenShiftVersion";

#[derive(Clone, Copy)]
pub struct OpenShiftRange {
    pub from: Release,
    pub to: Option<Release>,
}

impl OpenShiftRange {
    /// `v4.12` and the list `v4.5,v4.6` have no end. `=v4.12` and `v4.12-v4.15` do.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(only) = text.trim().strip_prefix('=') {
            return Release::parse_minor(only).map(|only| Self {
                from: only,
                to: Some(only),
            });
        }
        if let Some((from, to)) = text.split_once('-') {
            let (from, to) = (Release::parse_minor(from)?, Release::parse_minor(to)?);
            return (from <= to).then_some(Self { from, to: Some(to) });
        }
        let from = text.split(',').map(Release::parse_minor).min()??;
        Some(Self { from, to: None })
    }

    pub fn contains(self, release: Release) -> bool {
        self.from <= release && self.to.is_none_or(|to| release <= to)
    }
}

impl<'a> Bundle<'a> {
    pub fn min_kubernetes(&self) -> Option<Release> {
        Release::parse(self.csv.spec("minKubeVersion").text())
    }

    pub fn openshift_versions(&self) -> Node<'a> {
        self.annotations.entry(OPENSHIFT_VERSIONS)
    }

    /// Each value of `olm.maxOpenShiftVersion` as it is written, and where.
    pub fn max_openshift(&self) -> Vec<(String, Node<'a>)> {
        fn values(list: Node<'_>) -> impl Iterator<Item = Node<'_>> {
            list.items()
                .filter(|entry| entry.get("type").text() == MAX_OPENSHIFT)
                .map(|entry| entry.get("value"))
        }
        let annotation = self.csv.annotation("olm.properties");
        let embedded = File::new(String::new(), annotation.text().as_bytes());
        let annotated = embedded
            .documents()
            .flat_map(values)
            .map(|value| (value.text().to_owned(), annotation));
        let listed = if annotation.exists() {
            Node::absent(annotation.file)
        } else {
            self.catalog_entry.get("properties")
        };
        values(self.metadata_list("properties"))
            .chain(values(listed))
            .map(|value| (value.text().to_owned(), value))
            .chain(annotated)
            .collect()
    }
}
