//! The shape that a configuration file or a catalog object must have.

use itertools::Itertools;

use crate::kube::{Cause, Fault};
use crate::text::closest;
use crate::yaml::{Kind, Node};

pub enum Shape {
    Text,
    Bool,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// A list that is not empty and has no repeats.
    Set(&'static Shape),
    Map(&'static [Field]),
    /// A map with no other keys.
    ClosedMap(&'static [Field]),
}

pub struct Field {
    pub name: &'static str,
    shape: Shape,
    is_required: bool,
}

impl Field {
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
}

impl Shape {
    pub fn faults<'a>(&self, name: &str, node: Node<'a>) -> Vec<Fault<'a>> {
        let fault = |cause, at, problem, cure| {
            vec![Fault {
                cause,
                at,
                problem,
                cure,
            }]
        };
        let expected = match self {
            Self::Text | Self::OneOf(_) => Kind::String,
            Self::Bool => Kind::Bool,
            Self::List(_) | Self::Set(_) => Kind::List,
            Self::Map(_) | Self::ClosedMap(_) => Kind::Map,
        };
        if node.exists() && node.kind() != expected {
            return fault(
                Cause::of("field-of-wrong-type", &[name, node.kind().key()]),
                node,
                format!("`{name}` is {}", node.kind().describe()),
                format!("make it {}", expected.describe()),
            );
        }
        match *self {
            Self::OneOf(choices) if !choices.contains(&node.text()) => fault(
                Cause::of("field-value-unknown", &[name, node.text()]),
                node,
                format!("`{name}` cannot be `{}`", node.text()),
                format!("choose from {}", choices.join(", ")),
            ),
            Self::Set(_)
                if node.items().len() == 0
                    || !node
                        .items()
                        .map(|item| item.to_json().to_string())
                        .all_unique() =>
            {
                fault(
                    Cause::of("field-empty-or-repeating", &[name]),
                    node,
                    format!("`{name}` is empty or has a repeat"),
                    "list each once".into(),
                )
            }
            Self::List(shape) | Self::Set(shape) => node
                .items()
                .flat_map(|item| shape.faults(name, item))
                .collect(),
            Self::Map(fields) | Self::ClosedMap(fields) => {
                let known = fields.iter().flat_map(|field| match node.get(field.name) {
                    value
                        if value.exists()
                            && !(field.is_required
                                && value.kind() == Kind::String
                                && value.text().is_empty()) =>
                    {
                        field.shape.faults(field.name, value)
                    }
                    value if field.is_required => fault(
                        Cause::of("field-absent", &[field.name, name]),
                        value,
                        format!("`{}` is absent or empty in `{name}`", field.name),
                        "set it".into(),
                    ),
                    _ => Vec::new(),
                });
                let names = fields.iter().map(|field| field.name);
                let unknown = node.entries().filter(|(key, _)| {
                    matches!(self, Self::ClosedMap(_)) && !names.clone().contains(key)
                });
                let unknown = unknown.flat_map(|(key, value)| {
                    let cure = closest(key, names.clone()).map_or("remove it".into(), |meant| {
                        format!("did you mean `{meant}`?")
                    });
                    fault(
                        Cause::of("field-unknown", &[name, key]),
                        value,
                        format!("`{name}` has no key `{key}`"),
                        cure,
                    )
                });
                known.chain(unknown).collect()
            }
            _ => Vec::new(),
        }
    }
}
