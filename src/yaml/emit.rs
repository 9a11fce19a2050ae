//! Writes values as YAML.

use itertools::Itertools;
use serde_json::Value;

use super::{Kind, dialect};

/// `text` as a YAML scalar that reads back as the same string.
pub fn scalar(text: &str) -> String {
    if is_safe_unquoted(text) {
        return text.to_owned();
    }
    // A JSON string is also a double-quoted YAML scalar.
    Value::from(text).to_string()
}

/// YAML allows more than this. These few characters are safe in `[ ]` and `{ }` too, and are enough
/// for names, paths and image references.
fn is_safe_unquoted(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-./_:@".contains(c))
        // It would read as a key.
        && !text.ends_with(':')
        // `yes` and `1.10` would not read as strings.
        && dialect::plain_kind(text) == Kind::String
}

/// `value` in block style, but with a list of scalars on one line. Lines after the first start with
/// `indent`.
pub fn block(value: &Value, indent: &str) -> String {
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) if has_map(items) => block_list(items, indent),
        Value::Array(items) => flow_list(items, indent),
        Value::Object(map) if !map.is_empty() => map
            .iter()
            .map(|(key, value)| entry(key, value, indent))
            .join(&format!("\n{indent}")),
        other => other.to_string(),
    }
}

/// `key: value` in block style.
pub(super) fn entry(key: &str, value: &Value, indent: &str) -> String {
    let key = scalar(key);
    match value {
        Value::Object(map) if !map.is_empty() => {
            let inner = deeper(indent);
            format!("{key}:\n{inner}{}", block(value, &inner))
        }
        // The dashes stand under their key, as kubectl and operator-sdk write them.
        Value::Array(items) if has_map(items) => {
            format!("{key}:\n{indent}{}", block_list(items, indent))
        }
        _ => format!("{key}: {}", block(value, indent)),
    }
}

fn block_list(items: &[Value], indent: &str) -> String {
    let inner = deeper(indent);
    items
        .iter()
        .map(|item| format!("- {}", block(item, &inner)))
        .join(&format!("\n{indent}"))
}

fn flow_list(items: &[Value], indent: &str) -> String {
    let items = items.iter().map(|item| block(item, indent)).join(", ");
    format!("[{items}]")
}

fn has_map(items: &[Value]) -> bool {
    items.iter().any(Value::is_object)
}

fn deeper(indent: &str) -> String {
    format!("{indent}  ")
}
