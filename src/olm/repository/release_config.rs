//! `release-config.yaml`, which tells the pipeline where to add a bundle in the catalog templates.

use crate::kube::Fault;
use crate::olm::shape::{Field, Shape};
use crate::yaml::Node;

/// After `schemas/release-config-schema.json` in operator-pipelines.
const RELEASE_CONFIG: Shape = Shape::ClosedMap(&[
    Field::optional("merge", Shape::Bool),
    Field::required("catalog_templates", Shape::Set(&TARGET)),
]);

const TARGET: Shape = Shape::Map(&[
    Field::required("template_name", Shape::Text),
    Field::required("channels", Shape::Set(&Shape::Text)),
    Field::optional("defaultChannel", Shape::Text),
    Field::optional("replaces", Shape::Text),
    Field::optional("skips", Shape::Set(&Shape::Text)),
    Field::optional("skipRange", Shape::Text),
]);

/// The fields of a `release-config.yaml`.
#[derive(Clone, Copy)]
pub struct ReleaseConfig<'a> {
    root: Node<'a>,
}

/// An entry of `catalog_templates`: a template, and the bundle's channels and edges in it.
#[derive(Clone, Copy)]
pub struct ReleaseTarget<'a> {
    pub template_name: Node<'a>,
    pub channels: Node<'a>,
    pub replaces: Node<'a>,
    pub skips: Node<'a>,
    pub skip_range: Node<'a>,
}

impl<'a> ReleaseConfig<'a> {
    pub fn new(root: Node<'a>) -> Self {
        Self { root }
    }

    pub fn targets(self) -> impl Iterator<Item = ReleaseTarget<'a>> + use<'a> {
        let entries = self.root.get("catalog_templates").items();
        entries.map(|node| ReleaseTarget {
            template_name: node.get("template_name"),
            channels: node.get("channels"),
            replaces: node.get("replaces"),
            skips: node.get("skips"),
            skip_range: node.get("skipRange"),
        })
    }

    pub fn shape_faults(self) -> Vec<Fault<'a>> {
        RELEASE_CONFIG.faults(self.root.file.name(), self.root)
    }
}
