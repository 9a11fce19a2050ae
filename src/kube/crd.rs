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

#[derive(Clone, Copy)]
pub struct CrdVersion<'a> {
    pub name: Node<'a>,
    pub is_served: bool,
    pub is_storage: bool,
    pub schema: Node<'a>,
}

impl<'a> Crd<'a> {
    pub fn read_all(objects: &[Object<'a>], owned: Node<'a>) -> Vec<Self> {
        let mut crds: Vec<Self> = Vec::new();
        for object in objects
            .iter()
            .filter(|object| object.kind == "CustomResourceDefinition")
        {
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
            if crds.iter().any(|crd| crd.name.text() == name.text()) {
                let copies = crds.iter_mut().filter(|crd| crd.name.text() == name.text());
                copies.for_each(|crd| (crd.is_owned, crd.name) = (true, name));
            } else if let Some((plural, group)) = name.text().split_once('.') {
                crds.push(Self {
                    group,
                    plural,
                    kind: entry.get("kind").text(),
                    manifest: None,
                    is_owned: true,
                    name,
                });
            }
        }
        crds
    }

    /// The versions that the manifest lists. A v1beta1 CRD may name just one, and share one schema among all.
    pub fn versions(&self) -> Vec<CrdVersion<'a>> {
        let Some(spec) = self.manifest.map(|manifest| manifest.node.get("spec")) else {
            return Vec::new();
        };
        let shared = spec.at("validation.openAPIV3Schema");
        let listed = spec.get("versions").items().map(|version| CrdVersion {
            name: version.get("name"),
            is_served: version.get("served").is_true(),
            is_storage: version.get("storage").is_true(),
            schema: version
                .at("schema.openAPIV3Schema")
                .existing()
                .unwrap_or(shared),
        });
        let only = spec.get("version").existing().filter(|_| listed.len() == 0);
        listed
            .chain(only.map(|name| CrdVersion {
                name,
                is_served: true,
                is_storage: true,
                schema: shared,
            }))
            .collect()
    }

    pub fn version(&self, name: &str) -> Option<CrdVersion<'a>> {
        self.versions()
            .into_iter()
            .find(|version| version.name.text() == name)
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.manifest
            .is_some_and(|manifest| manifest.node.at("spec.scope").text() == "Cluster")
    }
}
