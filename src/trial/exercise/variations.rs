//! Other specs for an example, which reach the paths that it does not. They depend on nothing but
//! the example and its schema.

use itertools::Itertools;
use serde_json::{Value, json};

use super::examples::Example;
use super::{minimal, references};
use crate::trial::stage::{items, text};

/// What lies deeper is seldom the operator's own to act on.
const DEEPEST: usize = 4;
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

/// In the order in which they are tried, at each depth.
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

pub struct Variation {
    /// It follows "had", as in "had `spec.exposed` set to true".
    pub what: String,
    edits: Vec<Edit>,
}

impl Variation {
    pub fn spec(&self, example: &Example) -> Value {
        let mut spec = example.spec();
        for edit in &self.edits {
            set(&mut spec, &example.schema, &edit.path, &edit.value);
        }
        spec
    }

    pub fn is_only_references(&self) -> bool {
        self.edits.is_empty()
    }
}

/// The likeliest to reach new code come first.
pub fn of(example: &Example) -> Vec<Variation> {
    let spec = example.spec();
    let mut walk = Walk {
        namespace: &example.namespace,
        edits: Vec::new(),
    };
    walk.fields(&example.schema, &spec, &[]);
    let mut edits = walk.edits;
    edits.sort_by_key(|edit| (edit.depth(), edit.sort));

    let mut variations = Vec::new();
    if !references::all_in(&spec).is_empty() {
        variations.push(Variation {
            what: "the Secrets and ConfigMaps that it names".to_owned(),
            edits: Vec::new(),
        });
    }
    variations.extend(edits.iter().map(|edit| Variation {
        what: edit.to_string(),
        edits: vec![edit.clone()],
    }));
    // It comes after the first few, since it says less of what led to a denial.
    edits.retain(Edit::adds_work);
    if edits.len() > 1 {
        let all_on = Variation {
            what: "all its switches on".to_owned(),
            edits,
        };
        variations.insert(variations.len().min(DEEPEST), all_on);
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

struct Walk<'w> {
    namespace: &'w str,
    edits: Vec<Edit>,
}

impl Walk<'_> {
    /// Where the schema takes anything, the example's own fields are all that is known.
    fn fields(&mut self, schema: &Value, current: &Value, path: &[Option<String>]) {
        if path.iter().flatten().count() >= DEEPEST {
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
        if references::kind_named_by(name).is_some()
            && let Some(reference) = references::filled_in(schema, self.namespace)
        {
            if current.is_null() {
                add(Sort::Reference, reference);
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
                add(Sort::Section, minimal::object(schema));
            }
            self.fields(schema, current, &path);
        }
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
            Sort::Reference | Sort::Section => write!(f, "filled in"),
            Sort::Choice if self.value.is_string() => write!(f, "set to `{}`", text(&self.value)),
            Sort::Switch | Sort::Choice => write!(f, "set to {}", self.value),
        }
    }
}
