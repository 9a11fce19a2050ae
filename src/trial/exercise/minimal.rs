//! The least value that a schema is likely to take.

use serde_json::{Value, json};

use crate::trial::stage::{items, text};

/// It passes for a name, a key and a host alike.
pub const WORD: &str = "trial";

/// With the fields that the schema requires.
pub fn object(schema: &Value) -> Value {
    let required = items(&schema["required"]).iter().map(text);
    let fields = required.map(|name| (name, value(name, &schema["properties"][name])));
    fields.collect()
}

pub fn value(name: &str, schema: &Value) -> Value {
    for stated in [&schema["default"], &schema["enum"][0]] {
        if !stated.is_null() {
            return stated.clone();
        }
    }
    match text(&schema["type"]) {
        "object" => object(schema),
        "array" => json!([value(name, &schema["items"])]),
        "boolean" => false.into(),
        "integer" | "number" => schema["minimum"].as_i64().unwrap_or(1).max(1).into(),
        _ if schema["x-kubernetes-int-or-string"] == true => 1.into(),
        _ => string(&name.to_ascii_lowercase(), text(&schema["format"])).into(),
    }
}

fn string(name: &str, format: &str) -> &'static str {
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    if format == "date-time" {
        "2026-01-01T00:00:00Z"
    } else if format == "duration" || ends(&["interval", "timeout", "period", "duration"]) {
        "1m"
    } else if format == "uri" || ends(&["url", "uri", "endpoint"]) {
        "https://trial.example"
    } else if ends(&["schedule"]) {
        "0 0 * * *"
    } else if ends(&["size", "storage"]) {
        "1Gi"
    } else {
        WORD
    }
}
