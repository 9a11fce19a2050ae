//! Fields that name a Secret or a ConfigMap. No schema marks them, so their names must.

use anyhow::Result;
use serde_json::Value;

use super::minimal::{self, WORD};
use crate::trial::stage::{Stage, items, scenery, text};

const KINDS: [&str; 2] = ["ConfigMap", "Secret"];

/// The kind that a field of this name refers to, if it does.
fn kind_named_by(field: &str) -> Option<&'static str> {
    let name = field.to_ascii_lowercase();
    let mut stem = name.as_str();
    for ending in ["s", "ref", "reference", "selector", "name", "key"] {
        stem = stem.strip_suffix(ending).unwrap_or(stem);
    }
    if stem.ends_with("secret") || stem.ends_with("credential") {
        Some("Secret")
    } else if stem.ends_with("configmap") {
        Some("ConfigMap")
    } else {
        None
    }
}

/// The kinds that a field may refer to, by its name or by a choice of `kind` within it.
pub fn kinds_of(field: &str, schema: &Value) -> Vec<&'static str> {
    let choices = items(&schema["properties"]["kind"]["enum"]);
    let mut kinds = KINDS.to_vec();
    kinds.retain(|&kind| choices.contains(&kind.into()));
    if kinds.is_empty() {
        kinds.extend(kind_named_by(field));
    }
    kinds
}

/// A value for such a field. `None` if its schema has no room for a name.
pub fn filled_in(schema: &Value, kind: &str) -> Option<Value> {
    match text(&schema["type"]) {
        "string" if schema["enum"].is_null() => Some(WORD.into()),
        "array" => Some(vec![filled_in(&schema["items"], kind)?].into()),
        "object" => {
            let has = |field: &&str| schema["properties"][field]["type"] == "string";
            let mut reference = minimal::object(schema);
            reference[["name", "secretName"].into_iter().find(has)?] = WORD.into();
            for (field, value) in [("key", WORD), ("kind", kind), ("namespace", WORD)] {
                if has(&field) {
                    reference[field] = value.into();
                }
            }
            Some(reference)
        }
        _ => None,
    }
}

struct Reference<'v> {
    kind: &'static str,
    name: &'v str,
    key: Option<&'v str>,
    namespace: Option<&'v str>,
}

fn all_in(value: &Value) -> Vec<Reference<'_>> {
    let mut found = Vec::from_iter(items(value).iter().flat_map(all_in));
    for (field, inner) in value.as_object().into_iter().flatten() {
        found.extend(all_in(inner));
        let stated = KINDS.into_iter().find(|&kind| inner["kind"] == kind);
        let Some(kind) = stated.or(kind_named_by(field)) else {
            continue;
        };
        for one in itertools::chain([inner], items(inner)) {
            let names = [one, &one["name"], &one["secretName"]];
            found.extend(
                names
                    .into_iter()
                    .find_map(Value::as_str)
                    .map(|name| Reference {
                        kind,
                        name,
                        key: one["key"].as_str(),
                        namespace: one["namespace"].as_str(),
                    }),
            );
        }
    }
    found
}

/// Creates what a spec names, unless it is there. Returns whether it has created anything.
pub fn provide(stage: &Stage, namespace: &str, spec: &Value) -> Result<bool> {
    let mut has_created = false;
    for reference in all_in(spec) {
        let namespace = reference.namespace.unwrap_or(namespace);
        let keys = [WORD, reference.key.unwrap_or(WORD)];
        // What only looks like a name is refused, and no harm is done.
        if scenery::add_namespace(stage, namespace).is_ok() {
            let object =
                scenery::referenced(stage, reference.kind, namespace, reference.name, &keys)?;
            has_created |= stage.api.create(&object).is_ok();
        }
    }
    Ok(has_created)
}
