//! The types of the fields in a catalog's objects, as opm decodes them.
//!
//! Nearly every field is optional here. What an absent one means is for the rule about that kind of
//! object to say.

use crate::olm::shape::{Field, Shape};

pub const ANY_OBJECT: Shape = Shape::Map(&[
    Field::required("schema", Shape::Text),
    text("name"),
    text("package"),
]);

pub const PACKAGE: Shape = Shape::Map(&[
    text("defaultChannel"),
    text("description"),
    Field::optional("icon", Shape::Map(&[text("base64data"), text("mediatype")])),
    PROPERTIES,
]);

pub const CHANNEL: Shape = Shape::Map(&[
    Field::optional("entries", Shape::List(&CHANNEL_ENTRY)),
    PROPERTIES,
]);

const CHANNEL_ENTRY: Shape = Shape::Map(&[
    text("name"),
    text("replaces"),
    text("skipRange"),
    Field::optional("skips", Shape::List(&Shape::Text)),
]);

pub const BUNDLE: Shape = Shape::Map(&[
    text("image"),
    Field::optional("relatedImages", Shape::List(&RELATED_IMAGE)),
    PROPERTIES,
]);

const RELATED_IMAGE: Shape = Shape::Map(&[text("name"), text("image")]);

pub const DEPRECATIONS: Shape =
    Shape::Map(&[Field::optional("entries", Shape::List(&DEPRECATION))]);

const DEPRECATION: Shape = Shape::Map(&[
    Field::optional("reference", Shape::Map(&[text("schema"), text("name")])),
    text("message"),
]);

const PROPERTIES: Field = Field::optional("properties", Shape::List(&Shape::Map(&[text("type")])));

const fn text(name: &'static str) -> Field {
    Field::optional(name, Shape::Text)
}
