//! The changes between two schemas of a CRD's version that stored objects may not survive.

use std::collections::{HashMap, HashSet};

use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    Retyped,
    Required,
    ValueRemoved,
    FieldRemoved,
    /// An enum or a bound is new or tighter.
    Tightened,
    Default,
}

impl Break {
    /// Baselines store this, so it never changes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Retyped => "retyped",
            Self::Required => "required",
            Self::ValueRemoved => "value-removed",
            Self::FieldRemoved => "field-removed",
            Self::Tightened => "tightened",
            Self::Default => "default",
        }
    }
}

pub struct Change<'a> {
    pub kind: Break,
    /// Such as `spec.ports[].name`.
    pub path: String,
    /// What happened to the field, as the rest of a sentence.
    pub what: String,
    pub old: Node<'a>,
    pub new: Node<'a>,
}

impl std::fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "`{}` {}",
            if self.path.is_empty() {
                "."
            } else {
                &self.path
            },
            self.what
        )
    }
}

pub fn changes<'a>(old: Node<'a>, new: Node<'a>) -> Vec<Change<'a>> {
    let mut found = Vec::new();
    compare(old, new, "", &mut found);
    found.sort_by_key(|change| change.kind);
    found
}

fn below(path: &str, field: &str) -> String {
    if path.is_empty() {
        field.to_owned()
    } else {
        format!("{path}.{field}")
    }
}

fn compare<'a>(old: Node<'a>, new: Node<'a>, path: &str, found: &mut Vec<Change<'a>>) {
    if !old.exists() || !new.exists() || old.is_written_as(new) {
        return;
    }
    let (old_type, new_type) = (old.entry("type"), new.entry("type"));
    if let Some(types) = old_type.non_empty().zip(new_type.non_empty())
        && types.0 != types.1
        && types != ("integer", "number")
    {
        let what = format!("was {} and is now {}", types.0, types.1);
        return found.push(Change {
            kind: Break::Retyped,
            path: path.into(),
            what,
            old: old_type,
            new: new_type,
        });
    }
    compare_values(old, new, path, found);
    if old.entry("properties").exists() || new.entry("required").exists() {
        compare_fields(old, new, path, found);
    }
    for (key, suffix) in [("items", "[]"), ("additionalProperties", ".*")] {
        if let Some(inner) = new.entry(key).existing() {
            compare(old.entry(key), inner, &format!("{path}{suffix}"), found);
        }
    }
}

fn compare_fields<'a>(old: Node<'a>, new: Node<'a>, path: &str, found: &mut Vec<Change<'a>>) {
    let fields: HashMap<_, _> = new.entry("properties").entries().collect();
    let was_required: HashSet<_> = old.entry("required").texts().into_iter().collect();
    let has_default = |name| {
        fields
            .get(name)
            .is_some_and(|field| field.entry("default").exists())
    };
    for name in new
        .entry("required")
        .items()
        .filter(|name| !was_required.contains(name.text()) && !has_default(name.text()))
    {
        let what = "is now required".into();
        found.push(Change {
            kind: Break::Required,
            path: below(path, name.text()),
            what,
            old,
            new: name,
        });
    }
    let keeps_unknown = new.entry("x-kubernetes-preserve-unknown-fields").is_true()
        || new.entry("additionalProperties").exists();
    for (name, old_field) in old.entry("properties").entries() {
        match fields.get(name) {
            Some(field) if field.is_written_as(old_field) => {}
            Some(&field) => compare(old_field, field, &below(path, name), found),
            // The server keeps an object's own fields, whatever the schema says.
            None if keeps_unknown
                || path == "metadata"
                || path.is_empty() && ["apiVersion", "kind", "metadata"].contains(&name) => {}
            None => {
                let (path, what) = (below(path, name), "is gone".into());
                found.push(Change {
                    kind: Break::FieldRemoved,
                    path,
                    what,
                    old: old_field,
                    new,
                });
            }
        }
    }
}

fn compare_values<'a>(old: Node<'a>, new: Node<'a>, path: &str, found: &mut Vec<Change<'a>>) {
    let mut add = |kind, what, old, new| {
        found.push(Change {
            kind,
            path: path.into(),
            what,
            old,
            new,
        })
    };
    for (key, value) in new.entries() {
        let number = |node: Node| node.text().parse::<f64>().ok();
        let is_tighter =
            |is_worse: fn(&f64, &f64) -> bool| match (number(old.entry(key)), number(value)) {
                (Some(before), Some(now)) => is_worse(&now, &before),
                (_, now) => now.is_some(),
            };
        match key {
            "enum" if old.entry(key).exists() => {
                let kept: HashSet<_> = value.texts().into_iter().collect();
                for lost in old
                    .entry(key)
                    .items()
                    .filter(|item| !kept.contains(item.text()))
                {
                    add(
                        Break::ValueRemoved,
                        format!("no longer takes `{}`", lost.text()),
                        lost,
                        value,
                    );
                }
            }
            "enum" => add(Break::Tightened, "now has an enum".into(), old, value),
            _ if key.starts_with("min") && is_tighter(f64::gt)
                || key.starts_with("max") && is_tighter(f64::lt) =>
            {
                add(
                    Break::Tightened,
                    format!("has a tighter `{key}`"),
                    old.entry(key),
                    value,
                );
            }
            _ => {}
        }
    }
    if old.entry("default").to_json() != new.entry("default").to_json() {
        add(
            Break::Default,
            "has another default".into(),
            old.entry("default"),
            new.entry("default"),
        );
    }
}
