//! The custom resources that an operator brings.

use super::Object;
use crate::yaml::Node;

pub const CRD_KIND: &str = "CustomResourceDefinition";

/// A CRD that the operator ships, that its CSV lists as owned, or both.
pub struct Crd<'a> {
    pub group: &'a str,
    pub plural: &'a str,
    pub kind: &'a str,
    /// `None` for a CRD that is owned and not shipped.
    pub manifest: Option<Object<'a>>,
    pub is_owned: bool,
    /// Its name in the CSV's `owned` list, else in its manifest.
    pub name: Node<'a>,
}

/// One version of a CRD's API.
#[derive(Clone, Copy)]
pub struct CrdVersion<'a> {
    pub name: Node<'a>,
    pub is_served: bool,
    /// The API server stores objects in this version.
    pub is_storage: bool,
    /// It has the status subresource.
    pub has_status: bool,
    /// The `openAPIV3Schema`.
    pub schema: Node<'a>,
}

impl<'a> Crd<'a> {
    /// The annotation by which a CRD may be in one of the Kubernetes project's groups.
    pub const API_APPROVAL: &'static str = "api-approved.kubernetes.io";

    /// The CRDs among `objects`, then those that only `owned`, the CSV's list, names.
    pub fn read_all(objects: &[Object<'a>], owned: Node<'a>) -> Vec<Self> {
        let manifests = objects.iter().filter(|object| object.kind == CRD_KIND);
        let mut crds: Vec<Self> = manifests.copied().map(Self::of_manifest).collect();
        for entry in owned.items() {
            let name = entry.get("name");
            let mut is_known = false;
            // A CRD may be shipped twice, and then both copies are owned.
            for crd in crds.iter_mut().filter(|crd| crd.name.text() == name.text()) {
                crd.is_owned = true;
                crd.name = name;
                is_known = true;
            }
            if !is_known {
                crds.extend(Self::of_owned_entry(entry));
            }
        }
        crds
    }

    pub fn of_manifest(manifest: Object<'a>) -> Self {
        let spec = manifest.node.get("spec");
        Self {
            group: spec.get("group").text(),
            plural: spec.at("names.plural").text(),
            kind: spec.at("names.kind").text(),
            manifest: Some(manifest),
            is_owned: false,
            name: manifest.name_node(),
        }
    }

    /// `None` when the entry's name is not of the form `PLURAL.GROUP`.
    fn of_owned_entry(entry: Node<'a>) -> Option<Self> {
        let name = entry.get("name");
        let (plural, group) = name.text().split_once('.')?;
        Some(Self {
            group,
            plural,
            kind: entry.get("kind").text(),
            manifest: None,
            is_owned: true,
            name,
        })
    }

    /// The manifest's `spec`. For a CRD that is not shipped it is absent, and so are its fields.
    pub(super) fn spec(&self) -> Node<'a> {
        match self.manifest {
            Some(manifest) => manifest.node.get("spec"),
            None => Node::absent(self.name.file),
        }
    }

    /// Whether the manifest is written for `apiextensions.k8s.io/v1`, which is the stricter API.
    pub fn is_v1(&self) -> bool {
        self.manifest
            .is_some_and(|manifest| manifest.version() == "v1")
    }

    /// Whether the manifest is written for `apiextensions.k8s.io/v1beta1`.
    pub fn is_v1beta1(&self) -> bool {
        self.manifest
            .is_some_and(|manifest| manifest.version() == "v1beta1")
    }

    pub fn group_node(&self) -> Node<'a> {
        self.spec().get("group")
    }

    pub fn scope(&self) -> Node<'a> {
        self.spec().get("scope")
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.scope().text() == "Cluster"
    }

    pub fn kind_node(&self) -> Node<'a> {
        self.spec().at("names.kind")
    }

    /// Whether a webhook converts its objects from one version to another.
    pub fn has_conversion_webhook(&self) -> bool {
        self.spec().at("conversion.strategy").text() == "Webhook"
    }

    pub fn preserve_unknown_fields(&self) -> Node<'a> {
        self.spec().get("preserveUnknownFields")
    }

    /// The value of the annotation [`Self::API_APPROVAL`]; empty if there is none.
    pub fn api_approval(&self) -> &'a str {
        match self.manifest {
            Some(manifest) => manifest.annotations().entry(Self::API_APPROVAL).text(),
            None => "",
        }
    }

    /// `spec.versions`.
    pub fn version_list(&self) -> Node<'a> {
        self.spec().get("versions")
    }

    /// The versions that the manifest has. A v1beta1 CRD may name a single `version` in place of
    /// the list, and may share one schema among all.
    pub fn versions(&self) -> Vec<CrdVersion<'a>> {
        let spec = self.spec();
        let shared_schema = spec.at("validation.openAPIV3Schema");
        let listed = spec.get("versions").items();
        if listed.len() == 0
            && let Some(name) = spec.get("version").existing()
        {
            return vec![CrdVersion {
                name,
                is_served: true,
                is_storage: true,
                has_status: spec.at("subresources.status").exists(),
                schema: shared_schema,
            }];
        }
        listed
            .map(|entry| CrdVersion::read(entry, shared_schema))
            .collect()
    }

    pub fn version(&self, name: &str) -> Option<CrdVersion<'a>> {
        let mut versions = self.versions().into_iter();
        versions.find(|version| version.name.text() == name)
    }

    pub fn storage_version(&self) -> Option<CrdVersion<'a>> {
        let mut versions = self.versions().into_iter();
        versions.find(|version| version.is_storage)
    }
}

impl<'a> CrdVersion<'a> {
    /// Sorts as Kubernetes does: every alpha before every beta, and those before the stable ones.
    pub fn maturity(&self) -> (u8, Vec<u32>) {
        let name = self.name.text();
        let stage = if name.contains("alpha") {
            0
        } else if name.contains("beta") {
            1
        } else {
            2
        };
        let numbers = name.split(|c: char| !c.is_ascii_digit());
        (stage, numbers.flat_map(str::parse).collect())
    }

    fn read(entry: Node<'a>, shared_schema: Node<'a>) -> Self {
        let own_schema = entry.at("schema.openAPIV3Schema").existing();
        Self {
            name: entry.get("name"),
            is_served: entry.get("served").is_true(),
            is_storage: entry.get("storage").is_true(),
            has_status: entry.at("subresources.status").exists(),
            schema: own_schema.unwrap_or(shared_schema),
        }
    }
}
