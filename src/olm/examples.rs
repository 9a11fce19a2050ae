//! The APIs that a CSV provides, and those that it gives examples of.

use serde::Deserialize;

use super::Bundle;
use crate::yaml::Node;

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct Api {
    #[serde(default)]
    pub api_version: String,
    pub kind: String,
}

impl std::fmt::Display for Api {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.kind, self.api_version)
    }
}

impl<'a> Bundle<'a> {
    /// The annotation with the example resources, under either of its names.
    pub fn examples(&self) -> Node<'a> {
        self.csv
            .annotation("alm-examples")
            .existing()
            .unwrap_or_else(|| self.csv.annotation("olm.examples"))
    }

    pub fn example_apis(&self) -> serde_json::Result<Vec<Api>> {
        let list = self
            .examples()
            .non_empty()
            .map(serde_json::from_str::<Option<_>>)
            .transpose()?;
        Ok(list.flatten().unwrap_or_default())
    }

    pub fn provided_apis(&self) -> Vec<(Api, Node<'a>)> {
        let crds = self.csv.owned_crds().items();
        let crds =
            crds.filter_map(|entry| Some((entry.get("name").text().split_once('.')?.1, entry)));
        let services = self
            .csv
            .spec("apiservicedefinitions.owned")
            .items()
            .map(|entry| (entry.get("group").text(), entry));
        let apis = crds.chain(services).map(|(group, entry)| {
            let (api_version, kind) = (
                format!("{group}/{}", entry.get("version").text()),
                entry.get("kind"),
            );
            (
                Api {
                    api_version,
                    kind: kind.text().into(),
                },
                kind,
            )
        });
        apis.collect()
    }
}
