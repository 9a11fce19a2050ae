//! One package in a file-based catalog, or in a template for one.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use semver::Version;

use super::Bundle;
use super::graph::{Channel, Edges, Entry, Graph};
use crate::kube::Image;
use crate::yaml::{File, Node};

pub const SEMVER_CHANNELS: [&str; 3] = ["Candidate", "Fast", "Stable"];

pub struct CatalogInput {
    pub source: String,
    /// Tells it from the package's other catalogs, and goes into fingerprints.
    pub label: String,
    /// The labels that it has when it is reached through another target.
    pub other_labels: Vec<String>,
    pub package: String,
    pub files: Vec<File>,
}

/// An `olm.bundle`, or an image in a semver template.
pub struct Listing<'a> {
    pub node: Node<'a>,
    pub image: Node<'a>,
    /// The bundle that it points to, once that has been found.
    pub bundle: Option<&'a Bundle<'a>>,
}

pub fn properties<'a>(
    entry: Node<'a>,
    kind: &'static str,
) -> impl Iterator<Item = Node<'a>> + use<'a> {
    entry
        .get("properties")
        .items()
        .filter(move |property| property.get("type").text() == kind)
        .map(|property| property.get("value"))
}

impl<'a> Listing<'a> {
    fn new(node: Node<'a>) -> Self {
        Self {
            node,
            image: node.get("image"),
            bundle: None,
        }
    }

    pub fn properties(&self, kind: &'static str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        properties(self.node, kind)
    }

    /// A template gives only the image, so there it is the bundle's name, or empty.
    pub fn name(&self) -> &'a str {
        self.node
            .get("name")
            .non_empty()
            .or(self.bundle.map(|bundle| bundle.name))
            .unwrap_or("")
    }

    pub fn version(&self) -> Option<Version> {
        let stated = self
            .properties("olm.package")
            .next()
            .and_then(|value| value.get("version").text().parse().ok());
        stated
            .or_else(|| self.bundle?.version.clone())
            .or_else(|| self.tagged_version())
    }

    /// The pipelines tag a bundle's image with its version.
    pub fn tagged_version(&self) -> Option<Version> {
        super::folder_version(Image::read(self.image).tag?.0)
    }

    pub fn source(&self) -> String {
        self.image.non_empty().map_or_else(
            || format!("{}#{}", self.node.file.path, self.name()),
            String::from,
        )
    }
}

pub struct Catalog<'a> {
    pub input: &'a CatalogInput,
    pub name: &'a str,
    /// The template's root, if it is one.
    pub template: Option<Node<'a>>,
    /// Every object, whatever its schema.
    pub objects: Vec<Node<'a>>,
    pub listings: Vec<Listing<'a>>,
}

fn schema_of(object: Node<'_>) -> &str {
    object.get("schema").text()
}

/// A misspelt one counts, so that it is reported.
pub fn is_template(schema: &str) -> bool {
    schema.starts_with("olm.template")
        || crate::text::closest(schema, ["olm.semver", "olm.template.basic"]).is_some()
}

pub fn package_of(object: Node<'_>) -> &str {
    object
        .get(if schema_of(object) == "olm.package" {
            "name"
        } else {
            "package"
        })
        .text()
}

impl<'a> Catalog<'a> {
    /// A basic template may hold several packages. Its bundles name none, and go with the one before them.
    pub fn read_all(input: &'a CatalogInput) -> Vec<Self> {
        let roots = input.files.iter().flat_map(File::documents);
        let template = roots.clone().find(|root| is_template(schema_of(*root)));
        let of = |name, objects: Vec<Node<'a>>| {
            let semver = SEMVER_CHANNELS
                .iter()
                .filter_map(|name| Some(template?.get(name).get("bundles")))
                .flat_map(Node::items);
            let bundles = objects
                .iter()
                .copied()
                .filter(|object| schema_of(*object) == "olm.bundle");
            let listings = bundles
                .chain(semver.unique_by(|entry| entry.get("image").text()))
                .map(Listing::new)
                .collect();
            Self {
                input,
                name,
                template,
                objects,
                listings,
            }
        };
        let entries = template
            .into_iter()
            .flat_map(|template| template.get("entries").items());
        let mut current = entries
            .clone()
            .map(package_of)
            .find(|name| !name.is_empty())
            .unwrap_or(&input.package);
        let mut packages =
            BTreeMap::from([(current, roots.filter(|_| template.is_none()).collect_vec())]);
        for entry in entries {
            current = Some(package_of(entry))
                .filter(|name| !name.is_empty())
                .unwrap_or(current);
            packages.entry(current).or_default().push(entry);
        }
        packages
            .into_iter()
            .map(|(name, objects)| of(name, objects))
            .collect()
    }

    pub fn with_schema(&self, schema: &'static str) -> impl Iterator<Item = Node<'a>> + Clone {
        self.objects
            .iter()
            .copied()
            .filter(move |object| schema_of(*object) == schema)
    }

    /// Whether every file was read, so that what is not here does not exist.
    pub fn is_complete(&self) -> bool {
        self.input.files.iter().all(|file| file.problem().is_none())
    }

    /// Whether every bundle's name is known. In a template it is not, until the bundles are found.
    pub fn has_all_names(&self) -> bool {
        self.is_complete()
            && (self.template.is_none()
                || self
                    .listings
                    .iter()
                    .all(|listing| !listing.name().is_empty()))
    }

    pub fn graph(&self) -> Graph<'a> {
        let versions: HashMap<_, _> = self
            .listings
            .iter()
            .map(|listing| (listing.name(), listing.version()))
            .collect();
        let version_of = |name: &str| {
            versions
                .get(name)
                .cloned()
                .unwrap_or_else(|| super::folder_version(name.split_once('.')?.1))
        };
        let written = self.with_schema("olm.channel").map(|channel| {
            let entries = channel
                .get("entries")
                .items()
                .unique_by(|entry| entry.get("name").text());
            (
                channel.get("name").text(),
                entries
                    .map(|entry| {
                        Entry::new(
                            entry.get("name"),
                            version_of(entry.get("name").text()),
                            entry,
                        )
                    })
                    .collect_vec(),
            )
        });
        let semver = self
            .template
            .filter(|template| schema_of(*template) == "olm.semver");
        let generated =
            semver
                .into_iter()
                .cartesian_product(SEMVER_CHANNELS)
                .map(|(template, name)| {
                    let images = template
                        .get(name)
                        .get("bundles")
                        .items()
                        .map(|entry| entry.get("image").text())
                        .collect_vec();
                    let bundles = self
                        .listings
                        .iter()
                        .filter(|listing| images.contains(&listing.image.text()))
                        .filter_map(|listing| listing.bundle);
                    (
                        name,
                        bundles
                            .map(|bundle| {
                                Entry::new(
                                    bundle.name_node,
                                    bundle.version.clone(),
                                    Node::absent(template.file),
                                )
                            })
                            .collect(),
                    )
                });
        let channels = written.chain(generated).map(|(name, mut entries)| {
            entries.sort_by(|left, right| left.version.cmp(&right.version));
            Channel { name, entries }
        });
        let edges = if semver.is_some() {
            Edges::Semver
        } else {
            Edges::Catalog
        };
        Graph {
            edges,
            catalog: Some(self.input),
            channels: channels.collect(),
        }
    }
}
