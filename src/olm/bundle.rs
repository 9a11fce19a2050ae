//! An OLM bundle: the CSV and the metadata that package one release of an operator.

use itertools::Itertools;
use semver::Version;

use super::{BundleFiles, Csv, Form, Mode, bundle_annotation_key, catalog, folder_version};
use crate::yaml::{File, Node};

pub struct Bundle<'a> {
    /// Its folder or image.
    pub source: &'a str,
    pub files: &'a BundleFiles,
    pub csv: Csv<'a>,
    pub package: &'a str,
    /// The CSV's name.
    pub name: &'a str,
    pub name_node: Node<'a>,
    pub version: Option<Version>,
    pub version_node: Node<'a>,
    /// The supported install modes, narrowest first.
    pub modes: Vec<Mode>,
    /// The map in `metadata/annotations.yaml`.
    pub annotations: Node<'a>,
    /// The `olm.bundle` that it was read from.
    pub catalog_entry: Node<'a>,
    /// What an absent file's fields point at.
    absent: Node<'a>,
}

impl<'a> Bundle<'a> {
    /// `whole` is named for the bundle's source. `None` when there is no CSV to go by.
    pub fn read(whole: &'a File, files: &'a BundleFiles, csv: Option<Node<'a>>) -> Option<Self> {
        let absent = Node::absent(whole);
        let catalog_entry = files.catalog_entry().unwrap_or(absent);
        let (csv, name_node, version_node) = if files.form == Form::Listing {
            let kept = catalog::properties(catalog_entry, "olm.csv.metadata")
                .next()?
                .existing()?;
            let package = catalog::properties(catalog_entry, "olm.package").next();
            (
                Csv::kept_by_catalog(kept),
                catalog_entry.get("name"),
                package.unwrap_or(absent).get("version"),
            )
        } else {
            let csv = Csv::whole(csv?);
            (csv, csv.name(), csv.version())
        };
        let name = name_node.text();
        let package = match files.declared_package() {
            Some(declared) => declared,
            None if prefix_of(name).is_empty() => files.package_folder.as_deref().unwrap_or(""),
            None => prefix_of(name),
        };
        Some(Self {
            source: &whole.path,
            files,
            csv,
            package,
            name,
            name_node,
            version: folder_version(version_node.text()),
            version_node,
            modes: csv.supported_modes(),
            annotations: files.annotations().unwrap_or(absent),
            catalog_entry,
            absent,
        })
    }

    /// Whether only the part of the CSV that a catalog keeps is known.
    pub fn is_listing(&self) -> bool {
        self.files.form == Form::Listing
    }

    /// `demo` of `demo.v1.0.0`.
    pub fn name_prefix(&self) -> &'a str {
        prefix_of(self.name)
    }

    /// The version as the CSV spells it, else the folder's name.
    pub fn release(&self) -> &'a str {
        let folder_name = self.files.folder_name.as_deref();
        self.version_node.non_empty().or(folder_name).unwrap_or("")
    }

    /// An entry of `metadata/annotations.yaml`, by the end of its key, such as `package.v1`.
    pub fn bundle_annotation(&self, short_name: &str) -> Node<'a> {
        self.annotations.entry(&bundle_annotation_key(short_name))
    }

    pub fn channels(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let names = self.bundle_annotation("channels.v1").text().split(',');
        names.map(str::trim).filter(|name| !name.is_empty())
    }

    /// A bundle that names no channel may be in any.
    pub fn shares_channel(&self, other: &Bundle) -> bool {
        self.channels().next().is_none()
            || self.channels().any(|name| other.channels().contains(&name))
    }

    pub fn supports(&self, mode: Mode) -> bool {
        self.modes.contains(&mode)
    }

    /// The list under `key` in the metadata files.
    pub fn metadata_list(&self, key: &'static str) -> Node<'a> {
        self.files
            .metadata_values(key)
            .next()
            .unwrap_or(self.absent)
    }

    pub fn release_config(&self) -> Option<Node<'a>> {
        self.files.release_config.as_ref()?.documents().next()
    }
}

fn prefix_of(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}
