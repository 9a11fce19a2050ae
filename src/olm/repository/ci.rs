//! `ci.yaml`, which tells the pipeline how to publish one package.

use crate::kube::Fault;
use crate::olm::shape::{Field, Shape};
use crate::yaml::Node;

/// After `schemas/ci-schema.json` in operator-pipelines.
const CI: Shape = Shape::Map(&[
    Field::optional(
        "updateGraph",
        Shape::OneOf(&["replaces-mode", "semver-mode"]),
    ),
    Field::optional("reviewers", Shape::List(&Shape::Text)),
    Field::optional("merge", Shape::Bool),
    Field::optional("cert_project_id", Shape::Text),
    Field::optional("fbc", FBC),
]);

const FBC: Shape = Shape::ClosedMap(&[
    Field::optional("enabled", Shape::Bool),
    Field::optional(
        "version_promotion_strategy",
        Shape::OneOf(&["review-needed", "always", "never"]),
    ),
    Field::optional("catalog_mapping", Shape::List(&MAPPING)),
]);

const MAPPING: Shape = Shape::Map(&[
    Field::required("template_name", Shape::Text),
    Field::required("type", Shape::OneOf(&["olm.template.basic", "olm.semver"])),
    Field::required("catalog_names", Shape::Set(&Shape::Text)),
]);

/// The fields of a `ci.yaml`.
#[derive(Clone, Copy)]
pub struct CiConfig<'a> {
    pub root: Node<'a>,
}

/// An entry of `fbc.catalog_mapping`: a template, and the catalogs that are rendered from it.
#[derive(Clone, Copy)]
pub struct CatalogMapping<'a> {
    pub template_name: Node<'a>,
    pub is_semver: bool,
    pub catalog_names: Node<'a>,
}

impl<'a> CiConfig<'a> {
    pub(super) fn new(root: Node<'a>) -> Self {
        Self { root }
    }

    /// How the graph is built from the bundles, when the package has no file-based catalog.
    pub fn update_graph(self) -> Node<'a> {
        self.root.get("updateGraph")
    }

    pub fn fbc_enabled(self) -> Node<'a> {
        self.root.at("fbc.enabled")
    }

    /// The list that [`Self::mappings`] reads.
    pub fn mapping_list(self) -> Node<'a> {
        self.root.at("fbc.catalog_mapping")
    }

    pub fn mappings(self) -> impl Iterator<Item = CatalogMapping<'a>> + use<'a> {
        self.mapping_list().items().map(|node| CatalogMapping {
            template_name: node.get("template_name"),
            is_semver: node.get("type").text() == "olm.semver",
            catalog_names: node.get("catalog_names"),
        })
    }

    pub fn mapping_of(self, template_name: &str) -> Option<CatalogMapping<'a>> {
        self.mappings()
            .find(|mapping| mapping.template_name.text() == template_name)
    }

    pub fn shape_faults(self) -> Vec<Fault<'a>> {
        CI.faults(self.root.file.name(), self.root)
    }
}
