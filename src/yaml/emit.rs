//! Writes values as YAML.

use itertools::Itertools;
use serde_json::Value;

use super::{Kind, dialect};

/// `text` as a YAML scalar that reads back as the same string.
pub fn scalar(text: &str) -> String {
    let is_bare = text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-./_:@".contains(c))
        && !text.ends_with(':')
        && dialect::plain_kind(text) == Kind::String;
    if is_bare {
        text.to_owned()
    } else {
        serde_json::Value::from(text).to_string()
    }
}

/// `value` in block style. Lines after the first start with `indent`.
pub fn block(value: &Value, indent: &str) -> String {
    let separator = format!("\n{indent}");
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) if items.iter().any(Value::is_object) => items
            .iter()
            .map(|item| format!("- {}", block(item, &format!("{indent}  "))))
            .join(&separator),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(|item| block(item, indent)).join(", ")
        ),
        Value::Object(map) if !map.is_empty() => map
            .iter()
            .map(|(key, value)| entry(key, value, indent))
            .join(&separator),
        other => other.to_string(),
    }
}

/// `key: value` in block style.
pub(super) fn entry(key: &str, value: &Value, indent: &str) -> String {
    match value {
        Value::Object(map) if !map.is_empty() => {
            format!(
                "{}:\n{indent}  {}",
                scalar(key),
                block(value, &format!("{indent}  "))
            )
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            format!("{}:\n{indent}{}", scalar(key), block(value, indent))
        }
        _ => format!("{}: {}", scalar(key), block(value, indent)),
    }
}
