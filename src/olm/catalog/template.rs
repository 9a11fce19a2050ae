//! The templates that opm renders catalogs from.

use super::listing::Listing;
use super::objects::CatalogObject;
use crate::kube::{Cause, Fault};
use crate::olm::shape::{Field, Shape, help_for_unknown_key};
use crate::text::closest;
use crate::yaml::Node;

const BASIC_SCHEMA: &str = "olm.template.basic";
const SUBSTITUTES_SCHEMA: &str = "olm.template.substitutes";
const SEMVER_SCHEMA: &str = "olm.semver";

/// The only channels that a semver template can put a bundle in, least stable first.
pub const SEMVER_CHANNELS: [&str; 3] = ["Candidate", "Fast", "Stable"];

const SEMVER_FIELDS: &[Field] = &[
    Field::optional("Schema", Shape::Text),
    Field::optional("GenerateMajorChannels", Shape::Bool),
    Field::optional("GenerateMinorChannels", Shape::Bool),
    Field::optional(
        "DefaultChannelTypePreference",
        Shape::OneOf(&["major", "minor"]),
    ),
    Field::optional("Candidate", SEMVER_CHANNEL),
    Field::optional("Fast", SEMVER_CHANNEL),
    Field::optional("Stable", SEMVER_CHANNEL),
];

const SEMVER_CHANNEL: Shape =
    Shape::Map(&[Field::optional("Bundles", Shape::List(&Shape::Map(&[])))]);

/// Whether a document of this schema is meant as a template. A misspelt schema counts, so that it
/// is reported.
pub fn is_template(schema: &str) -> bool {
    schema.starts_with("olm.template") || closest(schema, [SEMVER_SCHEMA, BASIC_SCHEMA]).is_some()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TemplateKind {
    /// A catalog's objects, in which a bundle is only its image.
    Basic,
    /// A whole catalog's objects, and bundles to put in the place of others.
    Substitutes,
    /// Images alone, from whose versions opm works out the channels and the edges.
    Semver,
}

/// A template of any kind.
#[derive(Clone, Copy)]
pub struct Template<'a> {
    pub(super) root: Node<'a>,
}

impl<'a> Template<'a> {
    pub(super) fn new(root: Node<'a>) -> Self {
        Self { root }
    }

    /// `None` if the document is not meant as a template.
    pub(super) fn recognize(root: Node<'a>) -> Option<Self> {
        let template = Self::new(root);
        is_template(template.schema().text()).then_some(template)
    }

    pub fn schema(self) -> Node<'a> {
        CatalogObject::new(self.root).schema()
    }

    /// `None` if opm does not know the schema.
    pub fn kind(self) -> Option<TemplateKind> {
        match self.schema().text() {
            BASIC_SCHEMA => Some(TemplateKind::Basic),
            SUBSTITUTES_SCHEMA => Some(TemplateKind::Substitutes),
            SEMVER_SCHEMA => Some(TemplateKind::Semver),
            _ => None,
        }
    }

    /// The catalog's objects. A semver template has none.
    pub(super) fn entries(self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.root.get("entries").items()
    }
}

/// An entry of a template's `substitutions`.
#[derive(Clone, Copy)]
pub struct Substitution<'a> {
    /// The image of the bundle that takes the other's place.
    pub image: Node<'a>,
    /// The name of the bundle that it stands in for.
    pub base: Node<'a>,
}

impl<'a> Template<'a> {
    pub fn substitutions(self) -> impl Iterator<Item = Substitution<'a>> + use<'a> {
        let entries = self.root.get("substitutions").items();
        entries.map(|entry| Substitution {
            image: entry.get("name"),
            base: entry.get("base"),
        })
    }
}

/// The fields of a semver template.
impl<'a> Template<'a> {
    /// The bundles in one of [`SEMVER_CHANNELS`], as they are written.
    pub fn listings_in(self, channel: &str) -> impl Iterator<Item = Listing<'a>> + use<'a> {
        let bundles = self.root.get(channel).get("Bundles");
        bundles.items().map(Listing::new)
    }

    pub fn generates_major_channels(self) -> bool {
        self.root.get("GenerateMajorChannels").is_true()
    }

    /// opm generates these when it is told to generate nothing.
    pub fn generates_minor_channels(self) -> bool {
        self.root.get("GenerateMinorChannels").is_true() || !self.generates_major_channels()
    }

    /// Whether the default channel is to be a `major` or a `minor` one.
    pub fn default_channel_preference(self) -> Node<'a> {
        self.root.get("DefaultChannelTypePreference")
    }

    /// The fields of the wrong type, then the keys that opm does not know.
    pub fn semver_shape_faults(self) -> Vec<Fault<'a>> {
        let mut faults = Shape::Map(SEMVER_FIELDS).faults("the template", self.root);
        // `Shape::ClosedMap` would not do: opm matches these keys in any case.
        for (key, value) in self.root.entries() {
            let mut known = SEMVER_FIELDS.iter();
            if !known.any(|field| field.name.eq_ignore_ascii_case(key)) {
                faults.push(Fault::new(
                    Cause::of("template-key-unknown", &[key]),
                    value,
                    format!("a semver template cannot have the key `{key}`"),
                    help_for_unknown_key(key, SEMVER_FIELDS),
                ));
            }
        }
        faults
    }
}
