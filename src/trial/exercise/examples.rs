//! The objects that a trial creates for the operator to work on.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::minimal;
use crate::kube::{CRD_KIND, Crd, GroupVersion, Object};
use crate::needs::Place;
use crate::observed::{Refusal, Trial, Unready};
use crate::operator::Operator;
use crate::platform::resources;
use crate::text::Span;
use crate::trial::install;
use crate::trial::session::Session;
use crate::trial::stage::{Health, text};
use crate::yaml::File;

const DEFAULT_NAME: &str = "example";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Annotation,
    /// It is installed with the operator.
    Shipped,
    User,
    Schema,
}

pub struct Example {
    pub object: Value,
    pub origin: Origin,
    /// It is of one of the operator's CRDs, or is a custom resource for an operator that ships none.
    pub is_own: bool,
    /// That of its `spec`.
    pub schema: Value,
    plural: String,
    /// Where it is written. One that was made up is nowhere.
    pub place: Option<Place>,
    /// Where the server has it, once it has.
    pub path: Option<String>,
    pub namespace: String,
    /// The operator did something new as soon as it was created or changed.
    pub has_had_effect: bool,
    /// The install or the previous version has left it there.
    pub was_there: bool,
}

pub struct Examples {
    pub all: Vec<Example>,
}

impl Example {
    fn new(mut object: Value, origin: Origin, at: Option<Span>, operator: &Operator) -> Self {
        if !object["metadata"].is_object() {
            object["metadata"] = json!({});
        }
        let metadata = &mut object["metadata"];
        if text(&metadata["name"]).is_empty() {
            metadata["name"] = DEFAULT_NAME.into();
        }
        install::drop_what_a_server_wrote(metadata);
        // The console offers an example in whichever namespace the user is looking at.
        if origin == Origin::Annotation {
            metadata["namespace"] = Value::Null;
        }
        let mut example = Self {
            origin,
            is_own: false,
            schema: Value::Null,
            plural: resources::plural_of(text(&object["kind"])),
            place: at.map(Place::from),
            path: None,
            namespace: String::new(),
            has_had_effect: false,
            was_there: false,
            object,
        };
        example.find_among(&operator.crds);
        example
    }

    /// It is the operator's own if one of these defines it.
    fn find_among(&mut self, crds: &[Crd]) {
        let GroupVersion { group, version } = GroupVersion::parse(text(&self.object["apiVersion"]));
        let kind = text(&self.object["kind"]);
        let Some(crd) = crds
            .iter()
            .find(|crd| crd.group == group && crd.kind == kind)
        else {
            return;
        };
        self.is_own = true;
        self.plural = crd.plural.to_owned();
        if let Some(served) = crd.version(version) {
            self.schema = served.schema.at("properties.spec").to_json();
        }
    }

    fn is_custom(&self) -> bool {
        let group = GroupVersion::parse(text(&self.object["apiVersion"])).group;
        resources::is_custom_group(group)
    }

    fn name(&self) -> &str {
        text(&self.object["metadata"]["name"])
    }

    pub fn title(&self) -> String {
        format!("{} `{}`", text(&self.object["kind"]), self.name())
    }

    /// As it is in its namespace.
    pub fn spec(&self) -> Value {
        let mut spec = self.object["spec"].clone();
        if spec.is_null() {
            spec = json!({});
        }
        if matches!(self.origin, Origin::Annotation | Origin::Schema) {
            point_at(&mut spec, &self.namespace);
        }
        spec
    }

    /// It is offered with nothing in its `spec`, where its schema requires something.
    pub fn is_blank(&self) -> bool {
        let is_empty = |spec: Value| spec == json!({});
        self.origin == Origin::Annotation
            && is_empty(self.spec())
            && !is_empty(minimal::object(&self.schema))
    }

    /// With the least that its schema allows.
    pub fn fill_in(&mut self) {
        self.object["spec"] = minimal::object(&self.schema);
        self.origin = Origin::Schema;
        self.place = None;
    }

    /// It is the operator's to work on, and the server has it.
    pub fn is_live(&self) -> bool {
        self.is_own && self.path.is_some()
    }

    pub fn unready(&self, session: &Session) -> Option<Unready> {
        match session.activity.health_of(&self.plural, self.name())? {
            Health::Failing(message) | Health::AtWork(message) => Some(Unready {
                resource: self.title(),
                message: message.clone(),
            }),
            Health::Well | Health::Unstated => None,
        }
    }

    pub fn is_reconciled(&self, session: &Session) -> bool {
        let is_named = |plural_or_kind| session.activity.has_named(plural_or_kind, self.name());
        // That the operator reads the world around it does not show that it did its work.
        let is_work = self.is_own || session.operator.crds.is_empty();
        self.path.is_some()
            && is_work
            && (self.has_had_effect
                || is_named(&self.plural)
                || is_named(text(&self.object["kind"])))
    }
}

impl Examples {
    /// Where nothing gives an example of any CRD, each gets the least that its schema allows.
    pub fn of(operator: &Operator, resources: &[File], trial: &mut Trial) -> Self {
        let mut all = in_annotation(operator, trial);
        let shipped = operator.objects.iter().filter(|object| !object.is_synced);
        let shipped = shipped.map(|&object| of_object(object, Origin::Shipped, operator));
        all.extend(shipped.filter(|example| example.is_own));
        let objects = Object::all_in(resources);
        let given_crds = objects.iter().filter(|object| object.kind == CRD_KIND);
        let given_crds: Vec<_> = given_crds.copied().map(Crd::of_manifest).collect();
        for object in objects {
            let mut given = of_object(object, Origin::User, operator);
            // Its CRDs are in a chart of their own, or it registers them itself. What is given with
            // a status is some other operator's work.
            if operator.crds.is_empty() && given.is_custom() && given.object["status"].is_null() {
                given.is_own = true;
                given.find_among(&given_crds);
            }
            all.retain(|other| other.origin == Origin::User || other.title() != given.title());
            all.push(given);
        }
        if !all.iter().any(|example| example.is_own) {
            all.extend(
                operator
                    .crds
                    .iter()
                    .filter_map(|crd| made_up(crd, operator)),
            );
        }
        rename_namesakes(&mut all);
        // What the user gives is the likeliest to work, and so is varied first.
        all.sort_by_key(|one| (one.object["kind"] != CRD_KIND, one.origin != Origin::User));
        Self { all }
    }

    /// The `apiVersion` and kind of those that may need a stand-in for their CRD.
    pub fn foreign_kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        let examples = self.all.iter();
        let objects = examples.filter(|one| !one.is_own || one.origin == Origin::User);
        let objects = objects.map(|one| &one.object);
        let crds: Vec<_> = objects
            .clone()
            .filter(|one| one["kind"] == CRD_KIND)
            .collect();
        objects
            .filter(move |one| {
                !crds
                    .iter()
                    .any(|crd| crd["spec"]["names"]["kind"] == one["kind"])
            })
            .map(|object| (text(&object["apiVersion"]), text(&object["kind"])))
    }
}

/// The console offers one example at a time, so several may have one name.
fn rename_namesakes(examples: &mut [Example]) {
    let mut titles = HashSet::new();
    for (at, example) in examples.iter_mut().enumerate() {
        if !titles.insert(example.title()) && example.origin == Origin::Annotation {
            example.object["metadata"]["name"] = format!("{}-{at}", example.name()).into();
        }
    }
}

fn of_object(object: Object, origin: Origin, operator: &Operator) -> Example {
    let at = Some(object.name_node().into());
    let mut json = object.node.to_json();
    // OLM moves what a bundle ships.
    if object.is_bundled && json["metadata"].is_object() {
        json["metadata"]["namespace"] = Value::Null;
    }
    Example::new(json, origin, at, operator)
}

/// Has each field that names a namespace name this one, as a user would. Otherwise a sound operator
/// would follow it out of its targets. The platform's own namespaces are meant as they are.
pub fn point_at(value: &mut Value, namespace: &str) {
    if let Some(items) = value.as_array_mut() {
        items.iter_mut().for_each(|item| point_at(item, namespace));
    }
    for (field, inner) in value.as_object_mut().into_iter().flatten() {
        let name = text(inner);
        let is_meant =
            name.is_empty() || name.starts_with("openshift") || name.starts_with("kube-");
        if field.to_ascii_lowercase().ends_with("namespace") && !is_meant {
            *inner = namespace.into();
        }
        point_at(inner, namespace);
    }
}

fn in_annotation(operator: &Operator, trial: &mut Trial) -> Vec<Example> {
    let annotation = operator.bundle().map(|bundle| bundle.csv.examples());
    let Some(annotation) = annotation.filter(|node| !node.text().trim().is_empty()) else {
        return Vec::new();
    };
    let at = annotation.key_span();
    match serde_json::from_str::<Vec<Value>>(annotation.text()) {
        Ok(objects) => objects
            .into_iter()
            .filter(Value::is_object)
            .map(|object| Example::new(object, Origin::Annotation, Some(at), operator))
            .collect(),
        Err(error) => {
            trial.example_refusals.push(Refusal {
                subject: "the examples".to_owned(),
                place: at.into(),
                message: format!("they are not a JSON list: {error}"),
                excuse: None,
            });
            Vec::new()
        }
    }
}

fn made_up(crd: &Crd, operator: &Operator) -> Option<Example> {
    let version = crd.storage_version()?;
    let schema = version.schema.at("properties.spec").to_json();
    let object = json!({
        "apiVersion": format!("{}/{}", crd.group, version.name.text()),
        "kind": crd.kind,
        "spec": minimal::object(&schema),
    });
    Some(Example::new(object, Origin::Schema, None, operator))
}
