//! What a catalog says of one bundle.

use semver::Version;

use super::objects::CatalogObject;
use crate::kube::{Fault, Image};
use crate::olm::properties::{Harm, absent_value_fault, property_fault, values_of_type};
use crate::olm::{Bundle, folder_version};
use crate::yaml::Node;

/// An `olm.bundle`, or an image in a semver template.
pub struct Listing<'a> {
    pub node: Node<'a>,
    pub image: Node<'a>,
    /// The bundle that it points to, once that has been found.
    pub bundle: Option<&'a Bundle<'a>>,
}

/// The value of an `olm.package` property.
#[derive(Clone, Copy)]
pub struct PackageProperty<'a> {
    pub package: Node<'a>,
    pub version: Node<'a>,
    /// Tells builds of one version apart.
    pub release: Node<'a>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(node: Node<'a>) -> Self {
        Self {
            node,
            image: node.get("image"),
            bundle: None,
        }
    }

    pub fn schema(&self) -> Node<'a> {
        CatalogObject::new(self.node).schema()
    }

    pub fn package(&self) -> Node<'a> {
        self.node.get("package")
    }

    /// The name as the catalog writes it. A template writes none.
    pub fn name_node(&self) -> Node<'a> {
        self.node.get("name")
    }

    /// The name that the catalog gives, else that of the bundle. It is empty if neither is known.
    pub fn name(&self) -> &'a str {
        if let Some(written) = self.name_node().non_empty() {
            return written;
        }
        self.bundle.map_or("", |bundle| bundle.name)
    }

    /// The version that the catalog gives, else that of the bundle, else that in the image's tag.
    pub fn version(&self) -> Option<Version> {
        self.stated_version()
            .or_else(|| self.bundle?.version.clone())
            .or_else(|| self.tagged_version())
    }

    fn stated_version(&self) -> Option<Version> {
        let property = self.package_properties().next()?;
        property.version.text().parse().ok()
    }

    /// The pipelines tag a bundle's image with its version.
    pub fn tagged_version(&self) -> Option<Version> {
        let tag = Image::read(self.image).tag?;
        folder_version(tag.0)
    }

    /// What reports call the bundle: its image, else its file and its name.
    pub fn source(&self) -> String {
        match self.image.non_empty() {
            Some(image) => image.to_owned(),
            None => format!("{}#{}", self.node.file.path, self.name()),
        }
    }

    pub fn related_images(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let entries = self.node.get("relatedImages").items();
        entries.map(|entry| entry.get("image"))
    }

    /// The first of the fields that opm fills in itself when it renders a basic template.
    pub fn first_rendered_field(&self) -> Option<Node<'a>> {
        let fields = ["package", "properties", "relatedImages"].map(|name| self.node.get(name));
        let mut fields = fields.into_iter();
        fields.find(|field| field.non_empty().is_some() || field.items().next().is_some())
    }

    /// The values of the properties of one type.
    pub fn properties(&self, kind: &'static str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        values_of_type(self.node, kind)
    }

    /// A valid `olm.bundle` has exactly one.
    pub fn package_properties(&self) -> impl Iterator<Item = PackageProperty<'a>> + use<'a> {
        self.properties("olm.package").map(|value| PackageProperty {
            package: value.get("packageName"),
            version: value.get("version"),
            release: value.get("release"),
        })
    }

    /// The `kind` of each API that the catalog says the bundle provides.
    pub fn provided_kinds(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.properties("olm.gvk").map(|api| api.get("kind"))
    }

    /// The first of the bundle's manifests that the catalog embeds, if it embeds any.
    pub fn first_embedded_object(&self) -> Option<Node<'a>> {
        self.properties("olm.bundle.object").next()
    }

    pub fn property_faults(&self) -> impl Iterator<Item = (Fault<'a>, Harm)> + use<'a> {
        let properties = self.node.get("properties").items();
        properties.filter_map(|entry| {
            if let Some(fault) = absent_value_fault(entry) {
                return Some((fault, Harm::Refused));
            }
            let fault = property_fault(entry)?;
            let harm = Harm::of(entry, &fault);
            Some((fault, harm))
        })
    }
}
