//! What the API server asks of the keywords in the schema of any one field.

use super::flaw::Flaw;
use super::{extensions, junctors, pattern};
use crate::yaml::{Kind, Node};

const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];

/// What a walk goes on to.
#[derive(Default)]
pub struct Children<'a> {
    pub properties: Option<Node<'a>>,
    pub items: Option<Node<'a>>,
    /// `additionalProperties`.
    pub values: Option<Node<'a>>,
    pub has_default: bool,
}

/// It reads each keyword once, since a catalog has millions of fields.
pub fn check<'a>(schema: Node<'a>, flaws: &mut Vec<Flaw<'a>>) -> Children<'a> {
    let mut children = Children::default();
    let mut type_name = "";
    for (keyword, value) in schema.entries() {
        if !value.exists() {
            continue;
        }
        match keyword {
            "type" => type_name = value.text(),
            "properties" => children.properties = Some(value),
            "items" => children.items = Some(value),
            "additionalProperties" => children.values = Some(value),
            "default" => children.has_default = true,
            "allOf" | "anyOf" | "oneOf" | "not" => junctors::check(schema, keyword, flaws),
            _ if keyword.starts_with("x-kubernetes-") => {
                extensions::check(schema, keyword, value, flaws);
            }
            _ => {}
        }
        flaws.extend(value_flaw(keyword, value));
    }
    flaws.extend(type_flaw(schema, type_name, &children));
    if let Some(values) = children.values
        && children
            .properties
            .is_some_and(|map| map.entries().next().is_some())
        && !values.is_true()
    {
        flaws.push(Flaw::new(
            "schema-map-with-fields",
            values,
            "has both `properties` and `additionalProperties`",
            "remove one of the two",
        ));
    }
    children
}

fn type_flaw<'a>(schema: Node<'a>, type_name: &str, children: &Children) -> Option<Flaw<'a>> {
    if type_name.is_empty() && !extensions::excuses_type(schema) {
        let cure = "give a `type`, or set `x-kubernetes-preserve-unknown-fields: true`";
        return Some(Flaw::new(
            "schema-type-absent",
            schema,
            "has no `type`",
            cure,
        ));
    }
    if !type_name.is_empty() && !TYPES.contains(&type_name) {
        return Some(Flaw::new(
            "schema-type-unknown",
            schema.entry("type"),
            format!("has the unknown type `{type_name}`"),
            "choose from array, boolean, integer, number, object and string",
        ));
    }
    if type_name == "array" && children.items.is_none() {
        let cure = "give the schema of its `items`";
        return Some(Flaw::new(
            "schema-items-absent",
            schema,
            "has no `items`",
            cure,
        ));
    }
    None
}

/// What is wrong with one keyword by itself, wherever it stands.
pub fn value_flaw<'a>(keyword: &str, value: Node<'a>) -> Option<Flaw<'a>> {
    if let Some(expected) = expected_kind(keyword)
        && value.kind() != expected
    {
        return Some(Flaw::new(
            "schema-keyword-type",
            value,
            format!("has a `{keyword}` that is not {}", expected.describe()),
            "correct the keyword's value",
        ));
    }
    let is_unsupported = match keyword {
        "$ref" | "$schema" | "id" | "additionalItems" | "dependencies" => true,
        "definitions" | "patternProperties" => value.entries().next().is_some(),
        "uniqueItems" => value.is_true(),
        "pattern" => {
            let problem = pattern::problem(value.text())?;
            return Some(Flaw::new(
                "schema-pattern",
                value,
                format!("has a pattern that Go cannot compile: {problem}"),
                "write the pattern in RE2's syntax",
            ));
        }
        _ => false,
    };
    is_unsupported.then(|| {
        let problem = format!("has `{keyword}`, which Kubernetes does not support");
        Flaw::new("schema-unsupported", value, problem, "remove the keyword")
    })
}

/// `None` for a keyword that takes several kinds of value, or that the server drops.
fn expected_kind(keyword: &str) -> Option<Kind> {
    Some(match keyword {
        "description" | "type" | "format" | "pattern" | "title" => Kind::String,
        "properties" | "items" | "not" => Kind::Map,
        "required" | "enum" | "allOf" | "anyOf" | "oneOf" => Kind::List,
        "minimum" | "maximum" | "multipleOf" | "minLength" | "maxLength" | "minItems"
        | "maxItems" | "minProperties" | "maxProperties" => Kind::Number,
        "nullable" | "uniqueItems" | "exclusiveMinimum" | "exclusiveMaximum" => Kind::Bool,
        _ => return None,
    })
}

/// Most keywords that are false or empty mean the same as absent ones.
pub fn is_set(keyword: &str, value: Node) -> bool {
    match value.kind() {
        Kind::Null => false,
        _ if matches!(keyword, "default" | "additionalProperties") => true,
        Kind::Bool => value.is_true(),
        Kind::String => !value.text().is_empty(),
        Kind::List => value.items().len() > 0,
        Kind::Number | Kind::Map => true,
    }
}

/// Whether it is part of a structural schema. The server drops most others.
pub fn is_known(keyword: &str) -> bool {
    expected_kind(keyword).is_some()
        || matches!(keyword, "default" | "additionalProperties")
        || extensions::ALL.contains(&keyword)
}
