//! One package in a file-based catalog, or in a template for one.

mod generated;
mod listing;
mod objects;
pub mod providers;
mod shapes;
mod template;
mod to_graph;

use std::collections::BTreeMap;

use itertools::Itertools;

pub use super::catalog_input::CatalogInput;

use crate::yaml::{File, Node};
pub use listing::{Listing, PackageProperty};
pub use objects::{
    CatalogObject, ChannelObject, Deprecation, DeprecationsObject, PackageObject, Schema,
    package_of,
};
pub use template::{SEMVER_CHANNELS, Template, TemplateKind, is_template};

/// What one catalog, or one template, holds of one package.
pub struct Catalog<'a> {
    pub input: &'a CatalogInput,
    /// The package's name. It is empty for the objects that name no package.
    pub name: &'a str,
    /// The template's root, if it is one.
    pub template: Option<Node<'a>>,
    /// Every object, whatever its schema.
    pub objects: Vec<Node<'a>>,
    pub listings: Vec<Listing<'a>>,
}

impl<'a> Catalog<'a> {
    /// One for each package in the input. Only a basic template may hold more than one.
    pub fn read_all(input: &'a CatalogInput) -> Vec<Self> {
        let roots = input.files.iter().flat_map(File::documents);
        let Some(template) = roots.clone().find_map(Template::recognize) else {
            return vec![Self::new(input, &input.package, None, roots.collect())];
        };
        entries_by_package(template, &input.package)
            .into_iter()
            .map(|(name, objects)| Self::new(input, name, Some(template), objects))
            .collect()
    }

    fn new(
        input: &'a CatalogInput,
        name: &'a str,
        template: Option<Template<'a>>,
        objects: Vec<Node<'a>>,
    ) -> Self {
        let mut listings: Vec<_> = objects
            .iter()
            .copied()
            .filter(|&node| CatalogObject::new(node).is(Schema::Bundle))
            .map(Listing::new)
            .collect();
        if let Some(template) = template {
            // An image that is in several channels is still one bundle.
            let distinct = SEMVER_CHANNELS
                .iter()
                .flat_map(|channel| template.listings_in(channel))
                .unique_by(|listing| listing.image.text());
            listings.extend(distinct);
        }
        Self {
            input,
            name,
            template: template.map(|template| template.root),
            objects,
            listings,
        }
    }

    pub fn as_template(&self) -> Option<Template<'a>> {
        self.template.map(Template::new)
    }

    /// In most templates a bundle is only its image, from which opm fills in the rest.
    pub fn has_rendered_bundles(&self) -> bool {
        self.as_template()
            .is_none_or(|template| template.kind() == Some(TemplateKind::Substitutes))
    }

    pub fn objects_of(&self, schema: Schema) -> impl Iterator<Item = CatalogObject<'a>> {
        let objects = self.objects.iter().copied().map(CatalogObject::new);
        objects.filter(move |object| object.is(schema))
    }

    /// The `olm.package` objects. A valid catalog has exactly one.
    pub fn packages(&self) -> impl Iterator<Item = PackageObject<'a>> {
        self.objects_of(Schema::Package).map(PackageObject::new)
    }

    pub fn channels(&self) -> impl Iterator<Item = ChannelObject<'a>> {
        self.objects_of(Schema::Channel).map(ChannelObject::new)
    }

    /// The `olm.deprecations` objects. A valid catalog has at most one.
    pub fn deprecations(&self) -> impl Iterator<Item = DeprecationsObject<'a>> {
        self.objects_of(Schema::Deprecations)
            .map(DeprecationsObject::new)
    }

    /// Whether every file was read, so that what is not here does not exist.
    pub fn is_complete(&self) -> bool {
        self.input.files.iter().all(|file| file.problem().is_none())
    }

    /// Whether every bundle's name is known. A template gives only images, so there the names are
    /// not known until the bundles are found.
    pub fn has_all_names(&self) -> bool {
        if !self.is_complete() {
            return false;
        }
        if self.template.is_none() {
            return true;
        }
        self.listings
            .iter()
            .all(|listing| !listing.name().is_empty())
    }
}

/// Sorts a template's entries into packages. An entry that names no package, as a bundle does not,
/// goes with the entry before it. If no entry names one, all belong to `fallback`.
fn entries_by_package<'a>(
    template: Template<'a>,
    fallback: &'a str,
) -> BTreeMap<&'a str, Vec<Node<'a>>> {
    let mut current = template
        .entries()
        .map(package_of)
        .find(|name| !name.is_empty())
        .unwrap_or(fallback);
    // A template without entries, such as a semver template, still stands for one package.
    let mut packages = BTreeMap::from([(current, Vec::new())]);
    for entry in template.entries() {
        let named = package_of(entry);
        if !named.is_empty() {
            current = named;
        }
        packages.entry(current).or_default().push(entry);
    }
    packages
}
