//! What the API server asks of a schema's root, and of the fields that every object has.

use super::extensions::{self, type_of};
use super::flaw::Flaw;
use super::keywords;
use crate::yaml::Node;

const FIELD_TYPES: [(&str, &str); 3] = [
    ("apiVersion", "string"),
    ("kind", "string"),
    ("metadata", "object"),
];

/// With these at the root, the status could not be validated apart from the rest.
const NOT_BESIDE_STATUS: &[&str] = &[
    extensions::EMBEDDED,
    extensions::INT_OR_STRING,
    extensions::MAP_TYPE,
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "enum",
    "default",
    "minProperties",
    "maxProperties",
];

pub fn check_root<'a>(root: Node<'a>, has_status: bool, flaws: &mut Vec<Flaw<'a>>) {
    if !matches!(type_of(root), "" | "object") {
        let (at, cure) = (root.entry("type"), "set `type: object`");
        flaws.push(Flaw::new("schema-root-type", at, "is not an object", cure));
    }
    for (keyword, value) in root.entries() {
        let is_forbidden = match keyword {
            "additionalProperties" => value.exists(),
            "nullable" => value.is_true(),
            _ => {
                has_status
                    && keywords::is_set(keyword, value)
                    && NOT_BESIDE_STATUS.contains(&keyword)
            }
        };
        if is_forbidden {
            let problem = format!("cannot have `{keyword}`");
            let cure = "move the keyword down to `spec`";
            flaws.push(Flaw::new("schema-root-keyword", value, problem, cure));
        }
    }
    check_types(root, flaws);
    for (name, _) in FIELD_TYPES {
        if let Some(default) = first_default(root.entry("properties").entry(name)) {
            let problem = format!("has a default in `{name}`");
            let cure = "remove the default";
            flaws.push(Flaw::new("schema-meta-default", default, problem, cure));
        }
    }
    if let Some(extra) = extra_in_metadata(root.entry("properties").entry("metadata")) {
        flaws.push(Flaw::new(
            "schema-metadata",
            extra,
            "says more of `metadata` than its `name` and `generateName`",
            "leave `metadata` as `type: object` alone",
        ));
    }
}

/// `resource` is the root, or an embedded resource.
pub fn check_types<'a>(resource: Node<'a>, flaws: &mut Vec<Flaw<'a>>) {
    for (name, expected) in FIELD_TYPES {
        let field = resource.entry("properties").entry(name);
        if field.exists() && type_of(field) != expected {
            let problem = format!("has a `{name}` whose type is not `{expected}`");
            let cure = "correct the field's type";
            flaws.push(Flaw::new("schema-meta-type", field, problem, cure));
        }
    }
}

fn first_default(schema: Node<'_>) -> Option<Node<'_>> {
    let mut fields = schema.entry("properties").entries();
    let own = schema.entry("default").existing();
    own.or_else(|| fields.find_map(|(_, field)| first_default(field)))
}

/// Only keywords that surely reach the server count, since it drops those that it does not know.
fn extra_in_metadata(metadata: Node<'_>) -> Option<Node<'_>> {
    let mut fields = metadata.entry("properties").entries();
    if let Some((_, field)) = fields.find(|(name, _)| !matches!(*name, "name" | "generateName")) {
        return Some(field);
    }
    let mut entries = metadata.entries();
    let extra = entries.find(|&(keyword, value)| {
        !matches!(keyword, "type" | "default" | "properties")
            && keywords::is_known(keyword)
            && keywords::is_set(keyword, value)
    });
    extra.map(|(_, value)| value)
}
