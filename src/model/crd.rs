//! The custom resources that a bundle brings.

use super::Object;
use crate::yaml::Node;

/// A CRD that the bundle ships, lists as owned, or both.
pub struct Crd<'a> {
    pub group: &'a str,
    pub plural: &'a str,
    pub kind: &'a str,
    pub manifest: Option<Object<'a>>,
    pub is_owned: bool,
    /// Its name in the CSV's `owned` list, else in its manifest.
    pub name: Node<'a>,
}

impl<'a> Crd<'a> {
    pub fn read_all(objects: &[Object<'a>], owned: Node<'a>) -> Vec<Self> {
        let mut crds: Vec<Self> = Vec::new();
        for object in objects.iter().filter(|object| object.kind == "CustomResourceDefinition") {
            let spec = object.node.get("spec");
            crds.push(Self {
                group: spec.get("group").text(),
                plural: spec.at("names.plural").text(),
                kind: spec.at("names.kind").text(),
                manifest: Some(*object),
                is_owned: false,
                name: object.node.at("metadata.name"),
            });
        }
        for entry in owned.items() {
            let name = entry.get("name");
            if let Some(crd) = crds.iter_mut().find(|crd| crd.name.text() == name.text()) {
                (crd.is_owned, crd.name) = (true, name);
            } else if let Some((plural, group)) = name.text().split_once('.') {
                crds.push(Self { group, plural, kind: entry.get("kind").text(), manifest: None, is_owned: true, name });
            }
        }
        crds
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.manifest.is_some_and(|manifest| manifest.node.at("spec.scope").text() == "Cluster")
    }
}
