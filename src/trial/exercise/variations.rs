//! Other specs for an example, which reach the paths that it does not. They depend on nothing but
//! the example and its schema.

use itertools::Itertools;
use serde_json::{Value, json};

use super::examples::{Example, point_at};
use super::{minimal, references};
use crate::trial::stage::{items, text};

/// What lies deeper is seldom the operator's own to act on.
const DEEPEST: usize = 4;
const SINGLE_FIRST: usize = 3;
const MOST_VALUES_OF_AN_ENUM: usize = 8;

/// Parts of Kubernetes's own types, which an operator only passes on.
const PASSED_ON: [&str; 18] = [
    "affinity",
    "containers",
    "dnsconfig",
    "dnspolicy",
    "env",
    "envfrom",
    "lifecycle",
    "metadata",
    "probe",
    "pullpolicy",
    "pullsecrets",
    "resources",
    "securitycontext",
    "labelselector",
    "tolerations",
    "topologyspreadconstraints",
    "volumemounts",
    "volumes",
];
/// A switch with one of these in its name takes work away, or hands it to something else.
const STOPPING: [&str; 7] = [
    "disable", "dry", "external", "ignore", "pause", "skip", "suspend",
];
const COUNTS: [&str; 5] = ["count", "instances", "nodes", "replicas", "size"];

/// A field's name, or `None` for the first item of a list.
type Path = Vec<Option<String>>;

/// In the order in which they are tried, where their parents are there alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Reference,
    Switch,
    Choice,
    /// A part of the spec that is optional as a whole.
    Section,
}

#[derive(Clone)]
struct Edit {
    path: Path,
    value: Value,
    sort: Sort,
}

pub struct Variation<'e> {
    pub example: &'e Example,
    /// It follows "had", as in "had `spec.exposed` set to true".
    pub what: String,
    edits: Vec<Edit>,
}

impl Variation<'_> {
    pub fn spec(&self) -> Value {
        let mut spec = self.example.spec();
        for edit in &self.edits {
            set(&mut spec, &self.example.schema, &edit.path, &edit.value);
        }
        point_at(&mut spec, &self.example.namespace);
        spec
    }
}

/// The likeliest to reach new code come first, and the kinds take turns.
pub fn of<'e>(examples: &[&'e Example]) -> Vec<Variation<'e>> {
    let kind_of = |example: &Example| text(&example.object["kind"]).to_owned();
    let mut all = Vec::new();
    for kind in examples.iter().map(|example| kind_of(example)).unique() {
        let alike = examples.iter().copied().filter(|one| kind_of(one) == kind);
        all.extend(of_one_kind(&alike.collect_vec()).into_iter().enumerate());
    }
    all.sort_by_key(|&(turn, _)| turn);
    all.into_iter().map(|(_, variation)| variation).collect()
}

/// Each edit is made once, in the example that has most of what lies around it.
fn of_one_kind<'e>(examples: &[&'e Example]) -> Vec<Variation<'e>> {
    let mut edits = Vec::new();
    for &example in examples {
        let spec = example.spec();
        let mut walk = Walk::default();
        walk.fields(&example.schema, &spec, &[]);
        let own = walk.edits.into_iter();
        edits.extend(own.map(|edit| (edit.missing_parents(&spec), example, edit)));
    }
    edits.sort_by_key(|(missing, _, edit)| (*missing, edit.sort, edit.depth()));
    let edits = edits.into_iter().unique_by(|(.., edit)| edit.to_string());
    let mut variations = Vec::new();
    let mut switches = Vec::new();
    for (_, example, edit) in edits {
        if edit.adds_work() {
            switches.push(edit.clone());
        }
        variations.push(Variation {
            example,
            what: edit.to_string(),
            edits: vec![edit],
        });
    }
    // It comes after the first few, since it says less of what led to a denial.
    if switches.len() > 1 {
        let all_on = Variation {
            example: examples[0],
            what: "all its switches on".to_owned(),
            edits: switches,
        };
        variations.insert(variations.len().min(SINGLE_FIRST), all_on);
    }
    variations
}

/// A merge patch that asks for one more of whatever the spec counts.
pub fn grown(example: &Example) -> Option<Value> {
    let spec = example.spec();
    let fields = itertools::chain(names(&spec), names(&example.schema["properties"]));
    let mut counts = fields.filter_map(|name| {
        let schema = &example.schema["properties"][name];
        let lower = name.to_ascii_lowercase();
        let unset = (schema["type"] == "integer").then(|| schema["default"].as_i64().unwrap_or(1));
        let count = spec[name].as_i64().or(unset)?;
        let is_count = COUNTS.iter().any(|ending| lower.ends_with(ending));
        is_count.then(|| json!({name: count.saturating_add(1)}))
    });
    counts.next()
}

fn names(map: &Value) -> impl Iterator<Item = &String> {
    map.as_object().into_iter().flat_map(|map| map.keys())
}

#[derive(Default)]
struct Walk {
    edits: Vec<Edit>,
}

impl Walk {
    /// Where the schema takes anything, the example's own fields are all that is known.
    fn fields(&mut self, schema: &Value, current: &Value, path: &[Option<String>]) {
        if path.iter().flatten().count() >= DEEPEST || is_pod_spec(schema) {
            return;
        }
        if schema["type"] == "array" {
            return self.fields(&schema["items"], &current[0], &[path, &[None]].concat());
        }
        let all = itertools::chain(names(&schema["properties"]), names(current));
        for name in all.sorted().dedup() {
            let lower = name.to_ascii_lowercase();
            if !PASSED_ON.iter().any(|ending| lower.ends_with(ending)) {
                let path = [path, &[Some(name.clone())]].concat();
                self.field(name, &schema["properties"][name], &current[name], path);
            }
        }
    }

    fn field(&mut self, name: &str, schema: &Value, current: &Value, path: Path) {
        let in_force = if current.is_null() {
            &schema["default"]
        } else {
            current
        };
        let mut add = |sort, value| {
            let path = path.clone();
            self.edits.push(Edit { path, value, sort });
        };
        let kinds = references::kinds_of(name, schema).into_iter();
        let filled = kinds.filter_map(|kind| references::filled_in(schema, kind));
        let filled = filled.collect_vec();
        if !filled.is_empty() {
            if current.is_null() {
                filled.into_iter().for_each(|one| add(Sort::Reference, one));
            }
        } else if schema["type"] == "boolean" || current.is_boolean() {
            add(Sort::Switch, (in_force != true).into());
        } else if schema["enum"].is_array() {
            let others = items(&schema["enum"]).iter().filter(|&one| one != in_force);
            for value in others.take(MOST_VALUES_OF_AN_ENUM) {
                add(Sort::Choice, value.clone());
            }
        } else {
            let has_switch = schema["properties"]["enabled"].is_object();
            let is_section = schema["properties"].is_object() && !has_switch;
            if is_section && current.is_null() && path.len() <= 2 {
                add(Sort::Section, section(schema));
            }
            self.fields(schema, current, &path);
        }
    }
}

/// Its switches are the kubelet's to act on, under whatever name the operator takes it.
fn is_pod_spec(schema: &Value) -> bool {
    let fields = ["containers", "ephemeralContainers"];
    fields
        .iter()
        .all(|&name| schema["properties"][name].is_object())
}

/// One that only wraps another would mean nothing without it.
fn section(schema: &Value) -> Value {
    let only = names(&schema["properties"]).exactly_one().ok();
    match only.map(|name| (name, &schema["properties"][name])) {
        Some((name, inner)) if inner["properties"].is_object() => json!({name: section(inner)}),
        _ => minimal::object(schema),
    }
}

/// A parent that is missing is made, with what it requires.
fn set(place: &mut Value, schema: &Value, path: &[Option<String>], value: &Value) {
    let Some((step, rest)) = path.split_first() else {
        *place = value.clone();
        return;
    };
    match step {
        Some(name) => {
            if !place.is_object() {
                *place = minimal::object(schema);
            }
            set(&mut place[name], &schema["properties"][name], rest, value);
        }
        None => {
            if items(place).is_empty() {
                *place = json!([null]);
            }
            set(&mut place[0], &schema["items"], rest, value);
        }
    }
}

impl Edit {
    /// `ingress.enabled` stands for `ingress`, and is as shallow.
    fn depth(&self) -> usize {
        let names = self.path.iter().flatten();
        names
            .filter(|name| !name.starts_with("enable"))
            .count()
            .max(1)
    }

    /// A switch named `enabled` is how its parent is meant to be added.
    fn missing_parents(&self, spec: &Value) -> usize {
        let mut value = spec;
        let mut missing: usize = 0;
        for step in &self.path[..self.path.len() - 1] {
            value = step.as_ref().map_or(&value[0], |name| &value[name]);
            missing += usize::from(value.is_null());
        }
        let enables = self.depth() < self.path.iter().flatten().count();
        missing.saturating_sub(usize::from(enables))
    }

    fn adds_work(&self) -> bool {
        let mut names = self
            .path
            .iter()
            .flatten()
            .map(|one| one.to_ascii_lowercase());
        self.value == true
            && self.depth() <= 2
            && !self.path.contains(&None)
            && !names.any(|name| STOPPING.iter().any(|word| name.contains(word)))
    }
}

impl std::fmt::Display for Edit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let steps = self.path.iter().map(|step| match step {
            Some(name) => format!(".{name}"),
            None => "[0]".to_owned(),
        });
        write!(f, "`spec{}` ", steps.format(""))?;
        match self.sort {
            Sort::Reference if self.value["kind"].is_string() => {
                write!(f, "naming a {}", text(&self.value["kind"]))
            }
            Sort::Reference | Sort::Section => write!(f, "filled in"),
            Sort::Choice if self.value.is_string() => write!(f, "set to `{}`", text(&self.value)),
            Sort::Switch | Sort::Choice => write!(f, "set to {}", self.value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each edit of an empty spec with these fields, and its value.
    fn edits(properties: Value) -> Vec<(String, Value)> {
        let mut walk = Walk::default();
        walk.fields(&json!({"properties": properties}), &json!({}), &[]);
        let edits = walk.edits.into_iter();
        edits.map(|edit| (edit.to_string(), edit.value)).collect()
    }

    #[test]
    fn the_switches_of_a_pod_are_left_alone() {
        let switch = json!({"type": "boolean"});
        let pod = json!({"containers": {}, "ephemeralContainers": {}, "hostIPC": switch});
        let edits = edits(json!({"pod": {"properties": pod}}));
        assert_eq!(edits, [("`spec.pod` filled in".to_owned(), json!({}))]);
    }

    #[test]
    fn a_section_that_wraps_one_other_is_filled_in_with_it() {
        let inner = json!({"required": ["most"], "properties": {"most": {"type": "integer"}}});
        let edits = edits(json!({"scaling": {"properties": {"horizontal": inner}}}));
        assert_eq!(edits[0].1, json!({"horizontal": {"most": 1}}));
    }
}
