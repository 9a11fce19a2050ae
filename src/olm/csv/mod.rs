//! The fields of a ClusterServiceVersion.
//!
//! This file has what identifies a CSV and places it among others. The rest is by topic.

mod annotations;
mod apis;
mod display;
mod install;
mod required;
mod webhooks;

pub use apis::{ApiServiceDescription, CrdDescription};
pub use display::{Icon, Link, Maintainer};
pub use install::Permission;
pub use webhooks::{Webhook, WebhookRule};

use crate::yaml::Node;

pub const CSV_KIND: &str = "ClusterServiceVersion";

/// A whole CSV, or the part of one that a catalog keeps in `olm.csv.metadata`.
#[derive(Clone, Copy)]
pub struct Csv<'a> {
    pub root: Node<'a>,
    metadata: Node<'a>,
    pub spec: Node<'a>,
    /// It is the part that a catalog keeps.
    is_listing: bool,
}

impl<'a> Csv<'a> {
    pub fn whole(root: Node<'a>) -> Self {
        Self {
            root,
            metadata: root.get("metadata"),
            spec: root.get("spec"),
            is_listing: false,
        }
    }

    /// `olm.csv.metadata` has fields of `metadata` and of `spec` side by side.
    pub fn kept_by_catalog(root: Node<'a>) -> Self {
        Self {
            root,
            metadata: root,
            spec: root,
            is_listing: true,
        }
    }

    pub fn api_version(&self) -> Node<'a> {
        self.root.get("apiVersion")
    }

    pub fn kind_node(&self) -> Node<'a> {
        self.root.get("kind")
    }

    pub fn name(&self) -> Node<'a> {
        self.metadata.get("name")
    }

    pub fn labels(&self) -> Node<'a> {
        self.metadata.get("labels")
    }

    pub fn version(&self) -> Node<'a> {
        self.spec.get("version")
    }

    /// Tells builds of one version apart.
    pub fn release(&self) -> Node<'a> {
        self.spec.get("release")
    }

    pub fn replaces(&self) -> Node<'a> {
        self.spec.get("replaces")
    }

    pub fn skips(&self) -> Node<'a> {
        self.spec.get("skips")
    }

    pub fn min_kube_version(&self) -> Node<'a> {
        self.spec.get("minKubeVersion")
    }
}
