//! Finds what differs between two schemas of a CRD's version.

use foldhash::{HashMap, HashSet};

use super::keywords::{is_known, is_set};
use super::{Break, Change, extensions, formats};
use crate::yaml::{Kind, Node};

/// The fields that the API server gives every object, whatever its schema lists.
const IN_EVERY_OBJECT: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// The changes from one `openAPIV3Schema` to another, the worst kind first.
pub fn changes<'a>(old: Node<'a>, new: Node<'a>) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    Field { path: "", old, new }.compare(&mut changes);
    changes.sort_by_key(|change| change.kind);
    changes
}

/// A field, with its old schema and its new one.
struct Field<'a, 'p> {
    path: &'p str,
    old: Node<'a>,
    new: Node<'a>,
}

impl<'a> Field<'a, '_> {
    fn compare(&self, changes: &mut Vec<Change<'a>>) {
        if !self.old.exists() || !self.new.exists() || self.old.is_written_as(self.new) {
            return;
        }
        // The other keywords of two different types cannot be compared.
        if let Some(change) = self.type_change() {
            changes.push(change);
            return;
        }
        let added = self.new.entries();
        let dropped = self.old.entries();
        let dropped = dropped.filter(|(keyword, _)| !self.new.entry(keyword).exists());
        for (keyword, _) in added.chain(dropped) {
            self.compare_keyword(keyword, changes);
        }
    }

    fn type_change(&self) -> Option<Change<'a>> {
        let old_type = self.old.entry("type").non_empty()?;
        let new_type = self.new.entry("type").non_empty()?;
        let is_widened = old_type == "integer" && new_type == "number";
        if old_type == new_type || is_widened {
            return None;
        }
        let what = format!("was {old_type} and is now {new_type}");
        Some(self.change(Break::Retyped, "type", what))
    }

    fn compare_keyword(&self, keyword: &str, changes: &mut Vec<Change<'a>>) {
        let old = self.old.entry(keyword);
        let new = self.new.entry(keyword);
        let is_kept = is_known(keyword) || matches!(keyword, "example" | "externalDocs");
        if keyword == "description" || !is_kept || old.is_written_as(new) {
            return;
        }
        match keyword {
            "properties" => self.compare_properties(changes),
            "required" => self.compare_required(changes),
            "items" if old.exists() && new.exists() => {
                self.compare_elements("[]", old, new, changes)
            }
            "enum" if old.exists() && new.exists() => self.compare_enum(old, new, changes),
            "additionalProperties" if old.kind() == Kind::Map && new.kind() == Kind::Map => {
                let count = changes.len();
                self.compare_elements(".*", old, new, changes);
                // OLM v1 compares this keyword as a whole too, descriptions and all.
                if changes.len() == count {
                    changes.extend(self.other_change(keyword, old, new));
                }
            }
            _ if is_bound(keyword) => changes.extend(self.bound_change(keyword, old, new)),
            _ => changes.extend(self.other_change(keyword, old, new)),
        }
    }

    fn compare_enum(&self, old: Node<'a>, new: Node<'a>, changes: &mut Vec<Change<'a>>) {
        let kept: HashSet<&str> = new.items().map(Node::text).collect();
        for value in old.items() {
            if !kept.contains(value.text()) {
                let what = format!("no longer takes `{}`", value.text());
                changes.push(Change {
                    old: value,
                    ..self.change(Break::ValueRemoved, "enum", what)
                });
            }
        }
    }

    /// A change if a bound, such as `minimum` or `maxLength`, is new or allows less.
    fn bound_change(&self, keyword: &str, old: Node, new: Node) -> Option<Change<'a>> {
        let new_bound = number(new)?;
        let is_lower_bound = keyword.starts_with("min");
        let (kind, what) = match number(old) {
            // No length or count is below zero.
            None if is_lower_bound && keyword != "minimum" && new_bound == 0.0 => {
                (Break::Other, "has gained a")
            }
            None => (Break::Tightened, "has gained a"),
            Some(old_bound) if is_lower_bound && new_bound > old_bound => {
                (Break::Tightened, "has a higher")
            }
            Some(old_bound) if !is_lower_bound && new_bound < old_bound => {
                (Break::Tightened, "has a lower")
            }
            Some(_) => return None,
        };
        Some(self.change(kind, keyword, format!("{what} `{keyword}`")))
    }

    /// A change if any other keyword has another value.
    fn other_change(&self, keyword: &str, old: Node, new: Node) -> Option<Change<'a>> {
        let was_set = is_set(keyword, old);
        let what = match (was_set, is_set(keyword, new)) {
            (false, false) => return None,
            (true, true) if old.to_json() == new.to_json() => return None,
            (true, true) => format!("has another `{keyword}`"),
            (true, false) => format!("has lost its `{keyword}`"),
            (false, true) => format!("has gained the keyword `{keyword}`"),
        };
        let kind = match keyword {
            "default" => Break::Default,
            "nullable" if was_set => Break::Doubtful,
            extensions::PRESERVES if was_set => Break::FieldRemoved,
            _ if !is_set(keyword, new) => Break::Other,
            "type" if self.has_lost(extensions::INT_OR_STRING) => Break::Retyped,
            "allOf" | "anyOf" | "oneOf" | "not" if self.new.entry("type").exists() => {
                Break::Doubtful
            }
            "pattern" if was_set => Break::Doubtful,
            "pattern" | "enum" | "multipleOf" | "exclusiveMinimum" | "exclusiveMaximum" => {
                Break::Tightened
            }
            "format" if formats::is_checked(new.text()) => Break::Tightened,
            _ => Break::Other,
        };
        Some(self.change(kind, keyword, what))
    }

    fn has_lost(&self, flag: &str) -> bool {
        self.old.entry(flag).is_true() && !self.new.entry(flag).is_true()
    }

    /// Compares the fields of an object.
    fn compare_properties(&self, changes: &mut Vec<Change<'a>>) {
        let new_properties: HashMap<_, _> = self.new.entry("properties").entries().collect();
        for (name, old) in self.old.entry("properties").entries() {
            match new_properties.get(name) {
                // Most fields are unchanged, so no path is built for them.
                Some(new) if new.is_written_as(old) => {}
                Some(&new) => {
                    let path = &self.path_of(name);
                    Field { path, old, new }.compare(changes);
                }
                None => changes.push(Change {
                    kind: if self.keeps_unlisted(name) {
                        Break::Other
                    } else {
                        Break::FieldRemoved
                    },
                    path: self.path_of(name),
                    what: "is gone".to_owned(),
                    old,
                    new: self.new,
                }),
            }
        }
    }

    fn compare_required(&self, changes: &mut Vec<Change<'a>>) {
        let old_required = self.old.entry("required").items();
        let old_required: HashSet<&str> = old_required.map(Node::text).collect();
        for required in self.new.entry("required").items() {
            let name = required.text();
            if old_required.contains(name) {
                continue;
            }
            // No real object lacks a `spec` either.
            let is_always_there =
                self.path.is_empty() && (IN_EVERY_OBJECT.contains(&name) || name == "spec");
            let kind = if is_always_there || has_default(self.old, name) {
                Break::Other
            } else if has_default(self.new, name) {
                Break::RequiredWithDefault
            } else {
                Break::Required
            };
            changes.push(Change {
                kind,
                path: self.path_of(name),
                what: "is now required".to_owned(),
                old: self.old,
                new: required,
            });
        }
    }

    /// Whether the server keeps a property that the new schema does not list.
    fn keeps_unlisted(&self, name: &str) -> bool {
        let is_in_every_object = match self.path {
            "" => IN_EVERY_OBJECT.contains(&name),
            "metadata" => true,
            _ => false,
        };
        let preserves_unknown = self.new.entry(extensions::PRESERVES);
        is_in_every_object
            || preserves_unknown.is_true()
            || self.new.entry("additionalProperties").exists()
    }

    /// Compares the items of a list or the values of a map.
    fn compare_elements(
        &self,
        path_suffix: &str,
        old: Node<'a>,
        new: Node<'a>,
        changes: &mut Vec<Change<'a>>,
    ) {
        let path = &format!("{}{path_suffix}", self.path);
        Field { path, old, new }.compare(changes);
    }

    fn path_of(&self, property: &str) -> String {
        if self.path.is_empty() {
            property.to_owned()
        } else {
            format!("{}.{property}", self.path)
        }
    }

    /// A change to one keyword of this field.
    fn change(&self, kind: Break, keyword: &str, what: String) -> Change<'a> {
        Change {
            kind,
            path: self.path.to_owned(),
            what,
            old: self.old.entry(keyword),
            new: self.new.entry(keyword),
        }
    }
}

fn is_bound(keyword: &str) -> bool {
    keyword.starts_with("min") || keyword.starts_with("max")
}

fn has_default(object: Node, property: &str) -> bool {
    let schema = object.entry("properties").entry(property);
    schema.entry("default").exists()
}

fn number(node: Node) -> Option<f64> {
    node.text().parse().ok()
}
