//! The fields of a catalog's packages, channels and deprecations.

use super::shapes;
use crate::kube::Fault;
use crate::olm::graph::WrittenEdges;
use crate::yaml::Node;

/// The schemas that opm gives a meaning to. A catalog may hold objects of any other schema too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schema {
    Package,
    Channel,
    Bundle,
    Deprecations,
}

impl Schema {
    pub const ALL: [Self; 4] = [
        Self::Package,
        Self::Channel,
        Self::Bundle,
        Self::Deprecations,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|schema| schema.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Package => "olm.package",
            Self::Channel => "olm.channel",
            Self::Bundle => "olm.bundle",
            Self::Deprecations => "olm.deprecations",
        }
    }
}

/// An object of any schema.
#[derive(Clone, Copy)]
pub struct CatalogObject<'a> {
    node: Node<'a>,
}

impl<'a> CatalogObject<'a> {
    pub fn new(node: Node<'a>) -> Self {
        Self { node }
    }

    pub fn schema(self) -> Node<'a> {
        self.node.get("schema")
    }

    pub fn is(self, schema: Schema) -> bool {
        self.schema().text() == schema.name()
    }

    /// The field that says which package the object belongs to.
    pub fn package(self) -> Node<'a> {
        if self.is(Schema::Package) {
            self.node.get("name")
        } else {
            self.node.get("package")
        }
    }

    /// An absent `schema`, and the fields that have the wrong type.
    pub fn shape_faults(self) -> Vec<Fault<'a>> {
        let file_name = self.node.file.name();
        let mut faults = shapes::ANY_OBJECT.faults(file_name, self.node);
        let own_shape = match Schema::named(self.schema().text()) {
            Some(Schema::Package) => shapes::PACKAGE,
            Some(Schema::Channel) => shapes::CHANNEL,
            Some(Schema::Bundle) => shapes::BUNDLE,
            Some(Schema::Deprecations) => shapes::DEPRECATIONS,
            None => return faults,
        };
        faults.extend(own_shape.faults(file_name, self.node));
        faults
    }
}

/// The name of the package that an object belongs to. It is empty if the object names none.
pub fn package_of(object: Node<'_>) -> &str {
    CatalogObject::new(object).package().text()
}

/// An `olm.package`.
#[derive(Clone, Copy)]
pub struct PackageObject<'a> {
    node: Node<'a>,
}

impl<'a> PackageObject<'a> {
    pub(super) fn new(object: CatalogObject<'a>) -> Self {
        Self { node: object.node }
    }

    pub fn name(self) -> Node<'a> {
        self.node.get("name")
    }

    pub fn default_channel(self) -> Node<'a> {
        self.node.get("defaultChannel")
    }

    /// The icon, in base64.
    pub fn icon_data(self) -> Node<'a> {
        self.node.at("icon.base64data")
    }
}

/// An `olm.channel`.
#[derive(Clone, Copy)]
pub struct ChannelObject<'a> {
    node: Node<'a>,
}

impl<'a> ChannelObject<'a> {
    pub(super) fn new(object: CatalogObject<'a>) -> Self {
        Self { node: object.node }
    }

    pub fn schema(self) -> Node<'a> {
        CatalogObject::new(self.node).schema()
    }

    pub fn name(self) -> Node<'a> {
        self.node.get("name")
    }

    /// The entries as they are written, repeats included.
    pub fn entries(self) -> impl Iterator<Item = ChannelEntry<'a>> + use<'a> {
        let entries = self.node.get("entries").items();
        entries.map(|node| ChannelEntry { node })
    }
}

/// A bundle's place in an `olm.channel`.
#[derive(Clone, Copy)]
pub struct ChannelEntry<'a> {
    node: Node<'a>,
}

impl<'a> ChannelEntry<'a> {
    /// The bundle's name.
    pub fn name(self) -> Node<'a> {
        self.node.get("name")
    }

    pub fn skips(self) -> Node<'a> {
        self.node.get("skips")
    }

    pub fn edges(self) -> WrittenEdges<'a> {
        WrittenEdges {
            replaces: self.node.get("replaces"),
            skips: self.skips(),
            skip_range: self.node.get("skipRange"),
        }
    }
}

/// An `olm.deprecations`.
#[derive(Clone, Copy)]
pub struct DeprecationsObject<'a> {
    node: Node<'a>,
}

impl<'a> DeprecationsObject<'a> {
    pub(super) fn new(object: CatalogObject<'a>) -> Self {
        Self { node: object.node }
    }

    pub fn package(self) -> Node<'a> {
        self.node.get("package")
    }

    pub fn entries(self) -> impl Iterator<Item = Deprecation<'a>> + use<'a> {
        self.node.get("entries").items().map(Deprecation::read)
    }
}

/// An entry of an `olm.deprecations`.
#[derive(Clone, Copy)]
pub struct Deprecation<'a> {
    pub node: Node<'a>,
    /// The map that says what is deprecated.
    pub reference: Node<'a>,
    /// The schema of what is deprecated.
    pub schema: Node<'a>,
    /// The name of the deprecated channel or bundle.
    pub name: Node<'a>,
    pub message: Node<'a>,
}

impl<'a> Deprecation<'a> {
    fn read(node: Node<'a>) -> Self {
        let reference = node.get("reference");
        Self {
            node,
            reference,
            schema: reference.get("schema"),
            name: reference.get("name"),
            message: node.get("message"),
        }
    }
}
