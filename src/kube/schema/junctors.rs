//! What the API server asks of `allOf`, `anyOf`, `oneOf` and `not`. In a structural schema they may
//! only narrow values, and never say what a field is.

use serde_json::json;

use super::flaw::Flaw;
use super::{extensions, keywords};
use crate::yaml::{Kind, Node};

const JUNCTORS: [&str; 4] = ["allOf", "anyOf", "oneOf", "not"];

/// Checks one junctor of a field's own schema.
pub fn check<'a>(schema: Node<'a>, junctor: &str, flaws: &mut Vec<Flaw<'a>>) {
    if junctor == "anyOf" && is_int_or_string(schema) {
        return;
    }
    for (at, operand) in operands(schema, junctor).into_iter().enumerate() {
        let spares_any_of = junctor == "allOf" && at == 0 && is_int_or_string(operand);
        check_operand(operand, spares_any_of, flaws);
    }
}

/// The one use of `type` that a junctor may make.
fn is_int_or_string(schema: Node) -> bool {
    let operands = schema.entry("anyOf");
    let mut types = operands.items().map(|operand| operand.entry("type").text());
    types.next() == Some("integer")
        && operands.to_json() == json!([{"type": "integer"}, {"type": "string"}])
}

fn operands<'a>(schema: Node<'a>, junctor: &str) -> Vec<Node<'a>> {
    let value = schema.entry(junctor);
    match value.kind() {
        Kind::Map => vec![value],
        _ => value.items().collect(),
    }
}

fn check_operand<'a>(operand: Node<'a>, spares_any_of: bool, flaws: &mut Vec<Flaw<'a>>) {
    for (keyword, value) in operand.entries() {
        if !value.exists() || (keyword == "anyOf" && spares_any_of) {
            continue;
        }
        flaws.extend(keywords::value_flaw(keyword, value));
        if is_forbidden(keyword, value) {
            flaws.push(Flaw::new(
                "schema-junctor",
                value,
                format!("is not structural: it has `{keyword}` within allOf, anyOf, oneOf or not"),
                "move the keyword out to the field's own schema",
            ));
        }
        let nested = match keyword {
            "items" => vec![value],
            "properties" => value.entries().map(|(_, field)| field).collect(),
            _ if JUNCTORS.contains(&keyword) => operands(operand, keyword),
            _ => Vec::new(),
        };
        for inner in nested {
            check_operand(inner, false, flaws);
        }
    }
}

fn is_forbidden(keyword: &str, value: Node) -> bool {
    match keyword {
        "type" | "title" | "description" => !value.text().is_empty(),
        "nullable" | extensions::EMBEDDED | extensions::INT_OR_STRING => value.is_true(),
        extensions::LIST_KEYS | extensions::VALIDATIONS => value.items().len() > 0,
        "properties" => value.entry("metadata").exists(),
        "default"
        | "additionalProperties"
        | extensions::LIST_TYPE
        | extensions::MAP_TYPE
        | extensions::PRESERVES => true,
        _ => false,
    }
}

/// Every field that the root's junctors name must be in the schema itself. The API server asks this
/// of no other junctor.
pub fn check_root_is_complete<'a>(root: Node<'a>, flaws: &mut Vec<Flaw<'a>>) {
    for junctor in JUNCTORS {
        for operand in operands(root, junctor) {
            check_is_covered(operand, root, flaws);
        }
    }
}

fn check_is_covered<'a>(operand: Node<'a>, schema: Node<'a>, flaws: &mut Vec<Flaw<'a>>) {
    if !schema.exists() {
        return flaws.push(Flaw::new(
            "schema-incomplete",
            operand,
            "is not structural: a field appears only within allOf, anyOf, oneOf or not",
            "declare the field outside them too",
        ));
    }
    for junctor in JUNCTORS {
        for inner in operands(operand, junctor) {
            check_is_covered(inner, schema, flaws);
        }
    }
    if let Some(items) = operand.entry("items").existing() {
        check_is_covered(items, schema.entry("items"), flaws);
    }
    for (name, field) in operand.entry("properties").entries() {
        check_is_covered(field, schema.entry("properties").entry(name), flaws);
    }
}
