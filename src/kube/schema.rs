//! The changes between two schemas of a CRD's version that stored objects may not survive.

use std::fmt;

use foldhash::{HashMap, HashSet};

use crate::yaml::Node;

/// A kind of change. The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    /// A field has another type.
    Retyped,
    /// A field has become required, and has no default.
    Required,
    /// An enum has lost a value.
    ValueRemoved,
    FieldRemoved,
    /// An enum or a bound is new or tighter.
    Tightened,
    /// A default is added, changed or dropped.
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

/// One change to one field.
pub struct Change<'a> {
    pub kind: Break,
    /// Such as `spec.ports[].name`. It is empty for the object as a whole.
    pub path: String,
    /// What happened to the field, as the rest of a sentence.
    pub what: String,
    /// Where the old schema shows it.
    pub old: Node<'a>,
    /// Where the new schema shows it.
    pub new: Node<'a>,
}

impl Change<'_> {
    /// Whether it is in the part of an object that the operator writes, and users do not.
    pub fn is_in_status(&self) -> bool {
        self.path.split(['.', '[']).next() == Some("status")
    }
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = if self.path.is_empty() {
            "."
        } else {
            &self.path
        };
        write!(f, "`{path}` {}", self.what)
    }
}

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
        self.compare_constraints(changes);
        self.compare_default(changes);
        self.compare_properties(changes);
        self.compare_elements("items", "[]", changes);
        self.compare_elements("additionalProperties", ".*", changes);
    }

    fn type_change(&self) -> Option<Change<'a>> {
        let old = self.old.entry("type");
        let new = self.new.entry("type");
        let old_type = old.non_empty()?;
        let new_type = new.non_empty()?;
        let is_widened = old_type == "integer" && new_type == "number";
        if old_type == new_type || is_widened {
            return None;
        }
        let what = format!("was {old_type} and is now {new_type}");
        Some(self.change(Break::Retyped, what, old, new))
    }

    fn compare_constraints(&self, changes: &mut Vec<Change<'a>>) {
        for (keyword, value) in self.new.entries() {
            if keyword == "enum" {
                self.compare_enum(value, changes);
            } else if self.is_tighter_bound(keyword, value) {
                let what = format!("has a tighter `{keyword}`");
                changes.push(self.change(Break::Tightened, what, self.old.entry(keyword), value));
            }
        }
    }

    fn compare_enum(&self, new_enum: Node<'a>, changes: &mut Vec<Change<'a>>) {
        let Some(old_enum) = self.old.entry("enum").existing() else {
            let what = "now has an enum".to_owned();
            changes.push(self.change(Break::Tightened, what, self.old, new_enum));
            return;
        };
        let kept: HashSet<&str> = new_enum.items().map(Node::text).collect();
        for value in old_enum.items() {
            if !kept.contains(value.text()) {
                let what = format!("no longer takes `{}`", value.text());
                changes.push(self.change(Break::ValueRemoved, what, value, new_enum));
            }
        }
    }

    /// Whether a keyword is a bound, such as `minimum` or `maxLength`, that is new or allows less.
    fn is_tighter_bound(&self, keyword: &str, value: Node) -> bool {
        let is_lower_bound = keyword.starts_with("min");
        if !is_lower_bound && !keyword.starts_with("max") {
            return false;
        }
        let Some(new_bound) = number(value) else {
            return false;
        };
        match number(self.old.entry(keyword)) {
            None => true,
            Some(old_bound) if is_lower_bound => new_bound > old_bound,
            Some(old_bound) => new_bound < old_bound,
        }
    }

    fn compare_default(&self, changes: &mut Vec<Change<'a>>) {
        let old = self.old.entry("default");
        let new = self.new.entry("default");
        if old.to_json() != new.to_json() {
            let what = "has another default".to_owned();
            changes.push(self.change(Break::Default, what, old, new));
        }
    }

    /// Compares the fields of an object.
    fn compare_properties(&self, changes: &mut Vec<Change<'a>>) {
        let old_properties = self.old.entry("properties");
        if !old_properties.exists() && !self.new.entry("required").exists() {
            return;
        }
        let new_properties: HashMap<_, _> = self.new.entry("properties").entries().collect();
        self.compare_required(&new_properties, changes);
        for (name, old) in old_properties.entries() {
            match new_properties.get(name) {
                // Most fields are unchanged, so no path is built for them.
                Some(new) if new.is_written_as(old) => {}
                Some(&new) => {
                    let path = &self.path_of(name);
                    Field { path, old, new }.compare(changes);
                }
                None if self.keeps_unlisted(name) => {}
                None => changes.push(Change {
                    kind: Break::FieldRemoved,
                    path: self.path_of(name),
                    what: "is gone".to_owned(),
                    old,
                    new: self.new,
                }),
            }
        }
    }

    fn compare_required(
        &self,
        new_properties: &HashMap<&str, Node>,
        changes: &mut Vec<Change<'a>>,
    ) {
        let old_required = self.old.entry("required").items();
        let old_required: HashSet<&str> = old_required.map(Node::text).collect();
        for required in self.new.entry("required").items() {
            let name = required.text();
            if old_required.contains(name) {
                continue;
            }
            // The server fills a default in before it validates.
            let has_default = new_properties
                .get(name)
                .is_some_and(|property| property.entry("default").exists());
            if !has_default {
                changes.push(Change {
                    kind: Break::Required,
                    path: self.path_of(name),
                    what: "is now required".to_owned(),
                    old: self.old,
                    new: required,
                });
            }
        }
    }

    /// Whether the server keeps a property that the new schema does not list.
    fn keeps_unlisted(&self, name: &str) -> bool {
        let is_in_every_object = match self.path {
            "" => matches!(name, "apiVersion" | "kind" | "metadata"),
            "metadata" => true,
            _ => false,
        };
        let preserves_unknown = self.new.entry("x-kubernetes-preserve-unknown-fields");
        is_in_every_object
            || preserves_unknown.is_true()
            || self.new.entry("additionalProperties").exists()
    }

    /// Compares the items of a list or the values of a map, whose schema is under `keyword`.
    fn compare_elements(&self, keyword: &str, path_suffix: &str, changes: &mut Vec<Change<'a>>) {
        if let Some(new) = self.new.entry(keyword).existing() {
            let path = &format!("{}{path_suffix}", self.path);
            let old = self.old.entry(keyword);
            Field { path, old, new }.compare(changes);
        }
    }

    fn path_of(&self, property: &str) -> String {
        if self.path.is_empty() {
            property.to_owned()
        } else {
            format!("{}.{property}", self.path)
        }
    }

    /// A change to this field itself.
    fn change(&self, kind: Break, what: String, old: Node<'a>, new: Node<'a>) -> Change<'a> {
        Change {
            kind,
            path: self.path.to_owned(),
            what,
            old,
            new,
        }
    }
}

fn number(node: Node) -> Option<f64> {
    node.text().parse().ok()
}
