//! One Kubernetes object.

use super::{Cause, names};
use crate::yaml::{File, Kind, Node};

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub node: Node<'a>,
    pub group: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    /// It is among the resources of a Hive SyncSet.
    pub is_synced: bool,
}

impl<'a> Object<'a> {
    pub fn read(node: Node<'a>) -> Option<Self> {
        let (group, _) = Self::split_api_version(node.get("apiVersion").text());
        Some(Self {
            node,
            group,
            kind: node.get("kind").non_empty()?,
            name: node.at("metadata.name").text(),
            is_synced: false,
        })
    }

    /// The objects of plain manifests, with those inside Lists, Templates and SyncSets in their wrapper's place.
    pub fn all_in(files: &'a [File]) -> Vec<Self> {
        let mut objects = Vec::new();
        files
            .iter()
            .flat_map(File::documents)
            .for_each(|root| Self::unwrap(root, false, &mut objects));
        objects
    }

    fn unwrap(node: Node<'a>, is_synced: bool, into: &mut Vec<Self>) {
        let Some(object) = Self::read(node) else {
            return;
        };
        let (inner, is_synced) = match (object.group, object.kind) {
            ("" | "template.openshift.io", "Template") => (node.get("objects"), is_synced),
            ("hive.openshift.io", "SyncSet" | "SelectorSyncSet") => {
                (node.at("spec.resources"), true)
            }
            (_, kind) if kind.ends_with("List") && node.get("items").exists() => {
                (node.get("items"), is_synced)
            }
            _ => {
                return into.push(Self {
                    is_synced,
                    ..object
                });
            }
        };
        inner
            .items()
            .for_each(|item| Self::unwrap(item, is_synced, into));
    }

    pub fn version(&self) -> &'a str {
        Self::split_api_version(self.node.get("apiVersion").text()).1
    }

    pub fn name_node(&self) -> Node<'a> {
        self.node.at("metadata.name")
    }

    pub fn api_version(&self) -> Node<'a> {
        self.node.get("apiVersion")
    }

    pub fn namespace(&self) -> Node<'a> {
        self.node.at("metadata.namespace")
    }

    pub fn split_api_version(api_version: &str) -> (&str, &str) {
        api_version.split_once('/').unwrap_or(("", api_version))
    }

    /// What the API server would refuse in the name, the labels and the annotations.
    pub fn metadata_faults(&self) -> Vec<(Node<'a>, String)> {
        let metadata = self.node.get("metadata");
        let mut faults = Vec::new();
        if self.name.is_empty() {
            faults.push((metadata, "has no name".to_owned()));
        } else if !(names::is_dns_subdomain(self.name)
            || self.kind.contains("Role") && !self.name.contains(['/', '%']))
        {
            faults.push((metadata.get("name"), "has a malformed name".to_owned()));
        }
        for (what, map) in [
            ("label", metadata.get("labels")),
            ("annotation", metadata.get("annotations")),
        ] {
            for (key, value) in map.entries() {
                let is_valid = match what {
                    "label" => names::is_qualified_name(key) && names::is_label_value(value.text()),
                    _ => names::is_qualified_name(&key.to_ascii_lowercase()),
                };
                if !matches!(value.kind(), Kind::String | Kind::Null) {
                    faults.push((
                        value,
                        format!(
                            "has {} as the {what} `{key}`, which must be quoted text",
                            value.kind().describe()
                        ),
                    ));
                } else if !is_valid {
                    faults.push((value, format!("has the malformed {what} `{key}`")));
                }
            }
        }
        faults
    }

    /// Tells a finding about this object from one about another.
    pub fn cause(&self) -> Cause {
        Cause::of("object", &[self.kind, self.name])
    }
}

impl std::fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} `{}`", self.kind, self.name)
    }
}
