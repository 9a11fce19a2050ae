//! One Kubernetes object.

use std::fmt;

use super::{Cause, legacy_rbac};
use crate::yaml::{File, Node};

/// A document that has a `kind`.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub node: Node<'a>,
    /// Empty for the core group.
    pub group: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    /// It is among the resources of a Hive SyncSet.
    pub is_synced: bool,
    /// OLM v0 installs it, and so decodes it by its kind alone.
    pub is_bundled: bool,
}

impl<'a> Object<'a> {
    /// `None` for a document with no `kind`.
    pub fn read(node: Node<'a>) -> Option<Self> {
        Some(Self {
            node,
            group: GroupVersion::parse(node.get("apiVersion").text()).group,
            kind: node.get("kind").non_empty()?,
            name: node.at("metadata.name").text(),
            is_synced: false,
            is_bundled: false,
        })
    }

    /// The objects of plain manifests. A List, a Template or a SyncSet gives way to those in it.
    pub fn all_in(files: &'a [File]) -> Vec<Self> {
        let mut objects = Vec::new();
        for document in files.iter().flat_map(File::documents) {
            if let Some(object) = Self::read(document) {
                object.unwrap_into(&mut objects);
            }
        }
        objects
    }

    /// Whether OpenShift converts it from its own RBAC group. OLM applies it as Kubernetes RBAC.
    pub fn is_legacy_rbac(&self) -> bool {
        self.group == legacy_rbac::GROUP && !self.is_bundled
    }

    /// Whether any document of the file is meant as an object, even an incomplete one.
    pub fn is_any_in(file: &File) -> bool {
        file.documents()
            .any(|document| document.get("kind").exists() || document.get("apiVersion").exists())
    }

    fn unwrap_into(self, objects: &mut Vec<Self>) {
        let Some(wrapped) = self.wrapped_list() else {
            objects.push(self);
            return;
        };
        for mut inner in wrapped.items().filter_map(Self::read) {
            inner.is_synced = self.is_synced || self.is_sync_set();
            inner.unwrap_into(objects);
        }
    }

    /// The list of objects that this one only carries, if it is such a wrapper.
    fn wrapped_list(&self) -> Option<Node<'a>> {
        if self.kind == "Template" && matches!(self.group, "" | "template.openshift.io") {
            Some(self.node.get("objects"))
        } else if self.is_sync_set() {
            Some(self.node.at("spec.resources"))
        } else if self.kind.ends_with("List") {
            self.node.get("items").existing()
        } else {
            None
        }
    }

    fn is_sync_set(&self) -> bool {
        self.group == "hive.openshift.io" && matches!(self.kind, "SyncSet" | "SelectorSyncSet")
    }

    pub fn api_version(&self) -> Node<'a> {
        self.node.get("apiVersion")
    }

    /// `v1` of `apps/v1`.
    pub fn version(&self) -> &'a str {
        GroupVersion::parse(self.api_version().text()).version
    }

    pub fn kind_node(&self) -> Node<'a> {
        self.node.get("kind")
    }

    pub(super) fn metadata(&self) -> Node<'a> {
        self.node.get("metadata")
    }

    pub fn name_node(&self) -> Node<'a> {
        self.metadata().get("name")
    }

    pub fn namespace(&self) -> Node<'a> {
        self.metadata().get("namespace")
    }

    pub fn labels(&self) -> Node<'a> {
        self.metadata().get("labels")
    }

    pub fn annotations(&self) -> Node<'a> {
        self.metadata().get("annotations")
    }

    /// Tells a finding about this object from one about another.
    pub fn cause(&self) -> Cause {
        Cause::of("object", &[self.kind, self.name])
    }
}

impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.kind, self.name)
    }
}

/// The two halves of an `apiVersion`.
#[derive(Clone, Copy)]
pub struct GroupVersion<'a> {
    /// Empty for the core group, whose `apiVersion` is the version alone.
    pub group: &'a str,
    pub version: &'a str,
}

impl<'a> GroupVersion<'a> {
    pub fn parse(api_version: &'a str) -> Self {
        match api_version.split_once('/') {
            Some((group, version)) => Self { group, version },
            None => Self {
                group: "",
                version: api_version,
            },
        }
    }
}

/// A document that has an object's `apiVersion` and `metadata`, and lacks its `kind`.
pub struct KindlessObject<'a> {
    pub api_version: Node<'a>,
    pub name: &'a str,
}

impl<'a> KindlessObject<'a> {
    pub fn read(document: Node<'a>) -> Option<Self> {
        if document.get("kind").non_empty().is_some() {
            return None;
        }
        let api_version = document.get("apiVersion").existing()?;
        let metadata = document.get("metadata").existing()?;
        Some(Self {
            api_version,
            name: metadata.get("name").text(),
        })
    }
}
