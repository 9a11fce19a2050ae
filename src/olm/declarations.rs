//! The dependencies and properties that a bundle declares.

use serde::de::IgnoredAny;

use super::Bundle;
use crate::yaml::{File, Kind, Node};

/// One dependency or one property. Both are written as a `type` and a `value`.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub node: Node<'a>,
}

impl<'a> Declaration<'a> {
    fn all_in(list: Node<'a>) -> impl Iterator<Item = Self> {
        list.items().map(|node| Self { node })
    }

    /// Such as `olm.package`.
    pub fn type_name(&self) -> &'a str {
        self.node.get("type").text()
    }

    pub fn value(&self) -> Node<'a> {
        self.node.get("value")
    }
}

/// The CSV's annotation `olm.properties`, with the list in its string parsed.
pub struct AnnotatedProperties<'a> {
    pub annotation: Node<'a>,
    parsed: File,
}

impl AnnotatedProperties<'_> {
    /// Whether OLM can read it. [`Self::properties`] is more lenient, and takes YAML too.
    pub fn is_json_list(&self) -> bool {
        self.parsed.root().kind() == Kind::List
            && serde_json::from_str::<IgnoredAny>(self.annotation.text()).is_ok()
    }

    /// Their nodes are in no file of the bundle, so a finding must point at the annotation.
    pub fn properties(&self) -> impl Iterator<Item = Declaration<'_>> {
        self.parsed.documents().flat_map(Declaration::all_in)
    }
}

impl<'a> Bundle<'a> {
    /// The entries of `metadata/dependencies.yaml`.
    pub fn declared_dependencies(&self) -> impl Iterator<Item = Declaration<'a>> + use<'a> {
        Declaration::all_in(self.metadata_list("dependencies"))
    }

    /// The entries of `metadata/properties.yaml`.
    pub fn declared_properties(&self) -> impl Iterator<Item = Declaration<'a>> + use<'a> {
        Declaration::all_in(self.metadata_list("properties"))
    }

    /// The properties of the catalog's entry that the bundle was read from, if it was.
    pub fn properties_in_catalog(&self) -> impl Iterator<Item = Declaration<'a>> + use<'a> {
        Declaration::all_in(self.catalog_entry.get("properties"))
    }

    /// `None` when the annotation is absent or empty.
    pub fn annotated_properties(&self) -> Option<AnnotatedProperties<'a>> {
        let annotation = self.csv.properties_annotation();
        // A JSON library would turn the unquoted release 4.10 into 4.1. A tree keeps its text.
        let parsed = File::new(String::new(), annotation.non_empty()?.as_bytes());
        Some(AnnotatedProperties { annotation, parsed })
    }
}
