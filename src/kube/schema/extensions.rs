//! What the API server asks of the `x-kubernetes-` keywords.

use itertools::Itertools;

use super::flaw::Flaw;
use super::resource_fields;
use crate::yaml::Node;

pub const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
pub const MAP_TYPE: &str = "x-kubernetes-map-type";
pub const VALIDATIONS: &str = "x-kubernetes-validations";

pub const ALL: [&str; 7] = [
    PRESERVES,
    INT_OR_STRING,
    EMBEDDED,
    LIST_TYPE,
    LIST_KEYS,
    MAP_TYPE,
    VALIDATIONS,
];

/// Whether a field may go without a `type`.
pub fn excuses_type(schema: Node) -> bool {
    schema.entry(INT_OR_STRING).is_true() || schema.entry(PRESERVES).is_true()
}

pub fn check<'a>(schema: Node<'a>, keyword: &str, value: Node<'a>, flaws: &mut Vec<Flaw<'a>>) {
    let requirement = match keyword {
        PRESERVES if !value.is_true() => Some("must be true or absent"),
        INT_OR_STRING if value.is_true() => {
            let is_object = schema.entry(PRESERVES).is_true() || schema.entry(EMBEDDED).is_true();
            is_object.then_some("cannot go with unknown fields or an embedded resource")
        }
        EMBEDDED if value.is_true() => {
            resource_fields::check_types(schema, flaws);
            unmet_by_embedded(schema)
        }
        MAP_TYPE if type_of(schema) != "object" => Some("needs the type `object`"),
        MAP_TYPE if !matches!(value.text(), "atomic" | "granular") => {
            Some("must be `atomic` or `granular`")
        }
        LIST_TYPE => unmet_by_list(schema, value.text()),
        LIST_KEYS if value.items().len() > 0 && schema.entry(LIST_TYPE).text() != "map" => {
            Some("needs the list type `map`")
        }
        _ => None,
    };
    if let Some(requirement) = requirement {
        flaws.push(Flaw::new(
            "schema-extension",
            value,
            format!("has `{keyword}`, which {requirement}"),
            "correct the schema, or remove the keyword",
        ));
    }
}

fn unmet_by_embedded(schema: Node) -> Option<&'static str> {
    let has_properties = schema.entry("properties").entries().next().is_some();
    if type_of(schema) != "object" {
        Some("needs the type `object`")
    } else if schema.entry("additionalProperties").exists() {
        Some("cannot go with `additionalProperties`")
    } else if !has_properties && !schema.entry(PRESERVES).is_true() {
        Some("needs `properties`, or unknown fields to be preserved")
    } else {
        None
    }
}

fn unmet_by_list(schema: Node, list_type: &str) -> Option<&'static str> {
    let items = schema.entry("items");
    match list_type {
        _ if type_of(schema) != "array" => Some("needs the type `array`"),
        "atomic" => None,
        "set" | "map" if items.entry("nullable").is_true() => Some("rules out nullable items"),
        "set" => {
            let is_atomic = match type_of(items) {
                "array" => matches!(items.entry(LIST_TYPE).text(), "" | "atomic"),
                "object" => items.entry(MAP_TYPE).text() == "atomic",
                _ => true,
            };
            (!is_atomic).then_some("needs scalar or atomic items in a set")
        }
        "map" => unmet_by_keys(schema.entry(LIST_KEYS).texts(), items),
        _ => Some("must be `atomic`, `set` or `map`"),
    }
}

fn unmet_by_keys(keys: Vec<&str>, items: Node) -> Option<&'static str> {
    if keys.is_empty() || !keys.iter().all_unique() {
        return Some("needs distinct `x-kubernetes-list-map-keys`");
    }
    if type_of(items) != "object" {
        return Some("needs objects as the items of a map");
    }
    let required = items.entry("required").texts();
    for key in keys {
        let field = items.entry("properties").entry(key);
        if !field.exists() || matches!(type_of(field), "array" | "object") {
            return Some("needs each key to be a scalar field of the items");
        }
        if !required.contains(&key) && !field.entry("default").exists() {
            return Some("needs each key to be required, or to have a default");
        }
        if field.entry("nullable").is_true() {
            return Some("rules out a nullable key");
        }
    }
    None
}

pub fn type_of(schema: Node<'_>) -> &str {
    schema.entry("type").text()
}
