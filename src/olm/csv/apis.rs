//! The CRDs and API services that a CSV owns or requires.

use super::Csv;
use crate::yaml::Node;

impl<'a> Csv<'a> {
    /// The map with the lists of owned and required CRDs. A catalog gives it another name.
    fn crd_lists(&self) -> Node<'a> {
        if self.is_listing {
            self.spec.get("crdDescriptions")
        } else {
            self.spec.get("customresourcedefinitions")
        }
    }

    /// The list itself. [`Self::owned_crd_descriptions`] reads its entries.
    pub fn owned_crds(&self) -> Node<'a> {
        self.crd_lists().get("owned")
    }

    pub fn owned_crd_descriptions(&self) -> impl Iterator<Item = CrdDescription<'a>> + use<'a> {
        self.owned_crds().items().map(CrdDescription::read)
    }

    pub fn required_crd_descriptions(&self) -> impl Iterator<Item = CrdDescription<'a>> + use<'a> {
        let required = self.crd_lists().get("required");
        required.items().map(CrdDescription::read)
    }

    /// Those of the owned CRDs, then those of the required ones.
    pub fn crd_descriptions(&self) -> impl Iterator<Item = CrdDescription<'a>> + use<'a> {
        self.owned_crd_descriptions()
            .chain(self.required_crd_descriptions())
    }

    pub fn owned_api_services(&self) -> impl Iterator<Item = ApiServiceDescription<'a>> + use<'a> {
        let owned = self.spec.at("apiservicedefinitions.owned");
        owned.items().map(ApiServiceDescription::read)
    }

    pub fn required_api_services(
        &self,
    ) -> impl Iterator<Item = ApiServiceDescription<'a>> + use<'a> {
        let required = self.spec.at("apiservicedefinitions.required");
        required.items().map(ApiServiceDescription::read)
    }
}

/// An entry of `customresourcedefinitions`. It is about one version of one CRD.
#[derive(Clone, Copy)]
pub struct CrdDescription<'a> {
    pub node: Node<'a>,
    /// `PLURAL.GROUP`.
    pub name: Node<'a>,
}

impl<'a> CrdDescription<'a> {
    fn read(node: Node<'a>) -> Self {
        Self {
            node,
            name: node.get("name"),
        }
    }

    /// `None` when the name has no dot.
    pub fn group(&self) -> Option<&'a str> {
        let (_plural, group) = self.name.text().split_once('.')?;
        Some(group)
    }

    pub fn version(&self) -> Node<'a> {
        self.node.get("version")
    }

    pub fn kind(&self) -> Node<'a> {
        self.node.get("kind")
    }

    /// The text for the API's card in the console.
    pub fn text(&self) -> &'a str {
        self.node.get("description").text()
    }

    pub fn created_resources(&self) -> impl Iterator<Item = CreatedResource<'a>> + use<'a> {
        let resources = self.node.get("resources").items();
        resources.map(|entry| CreatedResource {
            api_version: entry.get("version"),
            kind: entry.get("kind").text(),
        })
    }
}

/// A kind of object that the operator creates for each custom resource, by the CSV's account.
pub struct CreatedResource<'a> {
    /// The field `version`, in which authors often write the group too.
    pub api_version: Node<'a>,
    pub kind: &'a str,
}

/// An entry of `apiservicedefinitions`: a kind that an aggregated API server serves.
#[derive(Clone, Copy)]
pub struct ApiServiceDescription<'a> {
    pub node: Node<'a>,
}

impl<'a> ApiServiceDescription<'a> {
    fn read(node: Node<'a>) -> Self {
        Self { node }
    }

    pub fn group(&self) -> &'a str {
        self.node.get("group").text()
    }

    pub fn version(&self) -> Node<'a> {
        self.node.get("version")
    }

    pub fn kind(&self) -> Node<'a> {
        self.node.get("kind")
    }

    /// The deployment that serves it.
    pub fn deployment_name(&self) -> Node<'a> {
        self.node.get("deploymentName")
    }
}
