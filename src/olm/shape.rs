//! The shape that a configuration file or a catalog object must have.

use itertools::Itertools;

use crate::kube::{Cause, Fault};
use crate::text::closest;
use crate::yaml::{Kind, Node};

/// What a value must look like. It has the few features of JSON Schema that these files need.
pub enum Shape {
    Text,
    Bool,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// A list that is not empty and has no repeats.
    Set(&'static Shape),
    /// A map that may have other keys too.
    Map(&'static [Field]),
    /// A map with no other keys.
    ClosedMap(&'static [Field]),
}

/// A key of a map, and the shape of its value.
pub struct Field {
    pub name: &'static str,
    shape: Shape,
    is_required: bool,
}

impl Field {
    /// A field that must be there, and must not be empty text.
    pub const fn required(name: &'static str, shape: Shape) -> Self {
        Self {
            name,
            shape,
            is_required: true,
        }
    }

    pub const fn optional(name: &'static str, shape: Shape) -> Self {
        Self {
            name,
            shape,
            is_required: false,
        }
    }

    fn faults<'a>(&self, map_name: &str, map: Node<'a>) -> Vec<Fault<'a>> {
        let value = map.get(self.name);
        if self.is_required && is_absent_or_empty(value) {
            return vec![Fault::new(
                Cause::of("field-absent", &[self.name, map_name]),
                value,
                format!("`{}` is absent or empty in `{map_name}`", self.name),
                format!("set `{}`", self.name),
            )];
        }
        if !value.exists() {
            return Vec::new();
        }
        self.shape.faults(self.name, value)
    }
}

impl Shape {
    /// Where `node` departs from the shape. `name` is what the messages call it.
    pub fn faults<'a>(&self, name: &str, node: Node<'a>) -> Vec<Fault<'a>> {
        if node.exists() && node.kind() != self.kind() {
            return vec![wrong_type(name, node, self.kind())];
        }
        match *self {
            Self::Text | Self::Bool => Vec::new(),
            Self::OneOf(choices) => choice_faults(name, node, choices),
            Self::List(item_shape) => item_faults(name, node, item_shape),
            Self::Set(item_shape) => set_faults(name, node, item_shape),
            Self::Map(fields) => field_faults(name, node, fields),
            Self::ClosedMap(fields) => {
                let mut faults = field_faults(name, node, fields);
                faults.extend(unknown_key_faults(name, node, fields));
                faults
            }
        }
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Text | Self::OneOf(_) => Kind::String,
            Self::Bool => Kind::Bool,
            Self::List(_) | Self::Set(_) => Kind::List,
            Self::Map(_) | Self::ClosedMap(_) => Kind::Map,
        }
    }
}

/// What to do about a key that is none of `fields`.
pub fn help_for_unknown_key(key: &str, fields: &[Field]) -> String {
    match closest(key, fields.iter().map(|field| field.name)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "remove the key".to_owned(),
    }
}

fn is_absent_or_empty(value: Node) -> bool {
    match value.kind() {
        Kind::Null => true,
        Kind::String => value.text().is_empty(),
        _ => false,
    }
}

fn wrong_type<'a>(name: &str, node: Node<'a>, expected: Kind) -> Fault<'a> {
    Fault::new(
        Cause::of("field-of-wrong-type", &[name, node.kind().key()]),
        node,
        format!("`{name}` is {}", node.kind().describe()),
        format!("make it {}", expected.describe()),
    )
}

fn choice_faults<'a>(name: &str, node: Node<'a>, choices: &[&str]) -> Vec<Fault<'a>> {
    if choices.contains(&node.text()) {
        return Vec::new();
    }
    vec![Fault::new(
        Cause::of("field-value-unknown", &[name, node.text()]),
        node,
        format!("`{name}` cannot be `{}`", node.text()),
        format!("choose from {}", choices.join(", ")),
    )]
}

fn item_faults<'a>(name: &str, list: Node<'a>, item_shape: &Shape) -> Vec<Fault<'a>> {
    list.items()
        .flat_map(|item| item_shape.faults(name, item))
        .collect()
}

fn set_faults<'a>(name: &str, list: Node<'a>, item_shape: &Shape) -> Vec<Fault<'a>> {
    let (problem, help) = if list.items().next().is_none() {
        (format!("the list `{name}` is empty"), "add an item")
    } else if has_repeat(list) {
        (
            format!("the list `{name}` repeats an item"),
            "list each item once",
        )
    } else {
        return item_faults(name, list, item_shape);
    };
    let cause = Cause::of("field-empty-or-repeating", &[name]);
    vec![Fault::new(cause, list, problem, help)]
}

/// Items are compared as JSON, so that the way they are written does not count.
fn has_repeat(list: Node) -> bool {
    let mut values = list.items().map(|item| item.to_json().to_string());
    !values.all_unique()
}

fn field_faults<'a>(name: &str, map: Node<'a>, fields: &[Field]) -> Vec<Fault<'a>> {
    fields
        .iter()
        .flat_map(|field| field.faults(name, map))
        .collect()
}

fn unknown_key_faults<'a>(name: &str, map: Node<'a>, fields: &[Field]) -> Vec<Fault<'a>> {
    let mut faults = Vec::new();
    for (key, value) in map.entries() {
        if !fields.iter().any(|field| field.name == key) {
            faults.push(Fault::new(
                Cause::of("field-unknown", &[name, key]),
                value,
                format!("`{name}` cannot have the key `{key}`"),
                help_for_unknown_key(key, fields),
            ));
        }
    }
    faults
}
