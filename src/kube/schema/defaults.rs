//! Holds a field's default to that field's own schema. Formats, junctors and CEL rules are left
//! out.

use super::extensions::{self, type_of};
use super::flaw::Flaw;
use super::pattern;
use crate::yaml::{Kind, Node};

pub fn flaw(schema: Node<'_>) -> Option<Flaw<'_>> {
    let misfit = misfit(schema.entry("default"), schema)?;
    Some(Flaw::new(
        "schema-default",
        misfit.at,
        format!("has a default that {}", misfit.how),
        "make the default fit the field's schema",
    ))
}

struct Misfit<'a> {
    at: Node<'a>,
    how: String,
}

fn misfit<'a>(value: Node<'a>, schema: Node) -> Option<Misfit<'a>> {
    if !value.exists() || schema.kind() != Kind::Map {
        return None;
    }
    if let Some(how) = own_misfit(value, schema) {
        return Some(Misfit { at: value, how });
    }
    let mut items = value.items();
    let in_items = items.find_map(|item| misfit(item, schema.entry("items")));
    in_items.or_else(|| misfit_in_fields(value, schema))
}

fn own_misfit(value: Node, schema: Node) -> Option<String> {
    if !has_type(value, schema) {
        let expected = schema.entry("type").non_empty();
        return Some(format!(
            "is not of type {}",
            expected.unwrap_or("integer or string")
        ));
    }
    let mut choices = schema.entry("enum").items();
    if choices.len() > 0 && !choices.any(|choice| are_equal(choice, value)) {
        return Some("is not in its `enum`".to_owned());
    }
    if let Some(keyword) = broken_bound(value, schema) {
        return Some(format!("breaks its `{keyword}`"));
    }
    if value.kind() == Kind::String
        && let Some(written) = schema.entry("pattern").non_empty()
        && pattern::surely_rejects(written, value.text())
    {
        return Some("does not match its `pattern`".to_owned());
    }
    if value.kind() != Kind::Map {
        return None;
    }
    // The defaults of its own fields are not filled in first.
    let mut required = schema.entry("required").items().map(Node::text);
    let absent = required.find(|&name| value.entries().all(|(key, _)| key != name))?;
    Some(format!("lacks the required `{absent}`"))
}

fn has_type(value: Node, schema: Node) -> bool {
    let is_integer = value.kind() == Kind::Number && number(value).is_none_or(|n| n.fract() == 0.0);
    if schema.entry(extensions::INT_OR_STRING).is_true() {
        return is_integer || value.kind() == Kind::String;
    }
    let has_format = schema.entry("format").exists();
    match type_of(schema) {
        // The server's validator leaves these to the format, which looks only at strings.
        "array" | "boolean" | "object" | "string"
            if has_format && matches!(value.kind(), Kind::String | Kind::List) =>
        {
            true
        }
        "array" => value.kind() == Kind::List,
        "boolean" => value.kind() == Kind::Bool,
        "integer" => is_integer,
        "number" => value.kind() == Kind::Number,
        "object" => value.kind() == Kind::Map,
        "string" => value.kind() == Kind::String,
        _ => true,
    }
}

fn are_equal(left: Node, right: Node) -> bool {
    if left.kind() == Kind::Number && right.kind() == Kind::Number {
        return number(left) == number(right);
    }
    left.to_json() == right.to_json()
}

fn broken_bound(value: Node, schema: Node) -> Option<&'static str> {
    let (size, least, most) = match value.kind() {
        Kind::Number => (number(value)?, "minimum", "maximum"),
        Kind::String => (
            value.text().chars().count() as f64,
            "minLength",
            "maxLength",
        ),
        Kind::List => (value.items().len() as f64, "minItems", "maxItems"),
        Kind::Map => (
            value.entries().count() as f64,
            "minProperties",
            "maxProperties",
        ),
        Kind::Bool | Kind::Null => return None,
    };
    let is_exclusive = |keyword| value.kind() == Kind::Number && schema.entry(keyword).is_true();
    if let Some(bound) = number(schema.entry(least))
        && (size < bound || (size == bound && is_exclusive("exclusiveMinimum")))
    {
        return Some(least);
    }
    if let Some(bound) = number(schema.entry(most))
        && (size > bound || (size == bound && is_exclusive("exclusiveMaximum")))
    {
        return Some(most);
    }
    None
}

fn misfit_in_fields<'a>(value: Node<'a>, schema: Node) -> Option<Misfit<'a>> {
    let of_others = schema.entry("additionalProperties");
    let keeps_others = of_others.exists()
        || schema.entry(extensions::PRESERVES).is_true()
        || schema.entry(extensions::EMBEDDED).is_true();
    for (name, field) in value.entries() {
        let declared = schema.entry("properties").entry(name).existing();
        if declared.is_none() && !keeps_others {
            let how = format!("has the unknown field `{name}`");
            return Some(Misfit { at: field, how });
        }
        if let Some(misfit) = misfit(field, declared.unwrap_or(of_others)) {
            return Some(misfit);
        }
    }
    None
}

/// `None` for a spelling that only YAML has, such as `0x1F` or `0644`.
fn number(node: Node) -> Option<f64> {
    serde_json::from_str(node.text()).ok()
}
