//! The APIs that a CSV owns, and those that it gives examples of.

use std::fmt;

use serde::Deserialize;

use super::Bundle;
use crate::yaml::Node;

/// A type of object, as an example's `apiVersion` and `kind` name it.
#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct Api {
    #[serde(default)]
    pub api_version: String,
    pub kind: String,
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.kind, self.api_version)
    }
}

/// An API that the CSV owns, as a CRD or as an API service.
pub struct OwnedApi<'a> {
    pub api: Api,
    /// Where the CSV names its kind.
    pub kind_node: Node<'a>,
}

impl<'a> OwnedApi<'a> {
    fn new(group: &str, version: Node, kind_node: Node<'a>) -> Self {
        let api = Api {
            api_version: format!("{group}/{}", version.text()),
            kind: kind_node.text().to_owned(),
        };
        Self { api, kind_node }
    }
}

impl<'a> Bundle<'a> {
    /// The API of each example. It fails when the annotation is not a JSON list of objects.
    pub fn example_apis(&self) -> serde_json::Result<Vec<Api>> {
        let Some(json) = self.csv.examples().non_empty() else {
            return Ok(Vec::new());
        };
        // Go reads `null` as an empty list.
        let examples: Option<Vec<Api>> = serde_json::from_str(json)?;
        Ok(examples.unwrap_or_default())
    }

    pub fn owned_apis(&self) -> Vec<OwnedApi<'a>> {
        let mut apis = Vec::new();
        for crd in self.csv.owned_crd_descriptions() {
            if let Some(group) = crd.group() {
                apis.push(OwnedApi::new(group, crd.version(), crd.kind()));
            }
        }
        for service in self.csv.owned_api_services() {
            let api = OwnedApi::new(service.group(), service.version(), service.kind());
            apis.push(api);
        }
        apis
    }
}
