//! An OLM bundle: the CSV and the metadata that package one release of an operator.

use itertools::Itertools;
use semver::{Prerelease, Version};

use super::{BundleAnnotation, BundleFiles, Csv, Form, Mode, Rank, folder_version, properties};
use crate::yaml::{File, Node};

/// A bundle that has a CSV, or at least the part of one that a catalog keeps.
pub struct Bundle<'a> {
    /// Its folder or image.
    pub source: &'a str,
    pub files: &'a BundleFiles,
    pub csv: Csv<'a>,
    pub package: &'a str,
    /// The CSV's name.
    pub name: &'a str,
    pub name_node: Node<'a>,
    /// `None` when the version is absent or is not semver.
    pub version: Option<Version>,
    pub version_node: Node<'a>,
    /// `spec.release`, which tells builds of one version apart.
    release_number: Option<Prerelease>,
    /// The supported install modes, narrowest first.
    pub modes: Vec<Mode>,
    /// The map in `metadata/annotations.yaml`.
    pub annotations: Node<'a>,
    /// The `olm.bundle` that it was read from. It is absent for a folder or an image.
    pub catalog_entry: Node<'a>,
    /// What an absent file's fields point at.
    absent: Node<'a>,
}

impl<'a> Bundle<'a> {
    /// `whole` is named for the bundle's source. `None` when there is no CSV to go by.
    pub fn read(whole: &'a File, files: &'a BundleFiles, csv: Option<Node<'a>>) -> Option<Self> {
        let absent = Node::absent(whole);
        let catalog_entry = files.catalog_entry().unwrap_or(absent);
        let identified = if files.form == Form::Listing {
            IdentifiedCsv::of_catalog_entry(catalog_entry, absent)?
        } else {
            IdentifiedCsv::of_manifest(csv?)
        };
        let name = identified.name.text();
        Some(Self {
            source: &whole.path,
            files,
            csv: identified.csv,
            package: package_of(files, name),
            name,
            name_node: identified.name,
            version: folder_version(identified.version.text()),
            version_node: identified.version,
            release_number: identified
                .release
                .non_empty()
                .and_then(|text| Prerelease::new(text).ok()),
            modes: identified.csv.supported_modes(),
            annotations: files.annotations().unwrap_or(absent),
            catalog_entry,
            absent,
        })
    }

    /// Whether only the part of the CSV that a catalog keeps is known.
    pub fn is_listing(&self) -> bool {
        self.files.form == Form::Listing
    }

    pub fn rank(&self) -> Rank<'_> {
        Rank {
            version: &self.version,
            release: &self.release_number,
        }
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

    /// An entry of `metadata/annotations.yaml`.
    pub fn annotation(&self, annotation: BundleAnnotation) -> Node<'a> {
        self.annotations.entry(&annotation.key())
    }

    pub fn channels(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let list = self.annotation(BundleAnnotation::Channels).text();
        let names = list.split(',').map(str::trim);
        names.filter(|name| !name.is_empty())
    }

    /// A bundle that names no channel may be in any.
    pub fn shares_channel(&self, other: &Bundle) -> bool {
        self.channels().next().is_none()
            || self.channels().any(|name| other.channels().contains(&name))
    }

    pub fn supports(&self, mode: Mode) -> bool {
        self.modes.contains(&mode)
    }

    /// The list under `key` in the first metadata file that has one.
    pub(super) fn metadata_list(&self, key: &'static str) -> Node<'a> {
        let mut lists = self.files.metadata_values(key);
        lists.next().unwrap_or(self.absent)
    }

    /// The content of `release-config.yaml`, which tells a pipeline how to list the bundle.
    pub fn release_config(&self) -> Option<Node<'a>> {
        self.files.release_config.as_ref()?.documents().next()
    }
}

/// A CSV with its name and version, which a catalog keeps apart from the rest.
struct IdentifiedCsv<'a> {
    csv: Csv<'a>,
    name: Node<'a>,
    version: Node<'a>,
    release: Node<'a>,
}

impl<'a> IdentifiedCsv<'a> {
    fn of_manifest(root: Node<'a>) -> Self {
        let csv = Csv::whole(root);
        Self {
            csv,
            name: csv.name(),
            version: csv.version(),
            release: csv.release(),
        }
    }

    /// `None` when the entry keeps nothing of the CSV.
    fn of_catalog_entry(entry: Node<'a>, absent: Node<'a>) -> Option<Self> {
        let kept = properties::values_of_type(entry, "olm.csv.metadata").next()?;
        let package = properties::values_of_type(entry, "olm.package").next();
        Some(Self {
            csv: Csv::kept_by_catalog(kept.existing()?),
            name: entry.get("name"),
            version: package.unwrap_or(absent).get("version"),
            release: package.unwrap_or(absent).get("release"),
        })
    }
}

/// The package that the bundle declares, else the start of the CSV's name, else its folder's name.
fn package_of<'a>(files: &'a BundleFiles, csv_name: &'a str) -> &'a str {
    if let Some(declared) = files.declared_package() {
        return declared;
    }
    match prefix_of(csv_name) {
        "" => files.package_folder.as_deref().unwrap_or(""),
        prefix => prefix,
    }
}

fn prefix_of(csv_name: &str) -> &str {
    match csv_name.split_once('.') {
        Some((prefix, _)) => prefix,
        None => csv_name,
    }
}
