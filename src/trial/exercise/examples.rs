//! The objects that a trial creates for the operator to work on.

use serde_json::{Value, json};

use super::minimal;
use crate::kube::{CRD_KIND, Crd, GroupVersion, Object};
use crate::needs::Place;
use crate::observed::{Refusal, Trial};
use crate::operator::Operator;
use crate::text::Span;
use crate::trial::install;
use crate::trial::session::Session;
use crate::trial::stage::text;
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
    /// It is of one of the operator's CRDs.
    pub is_own: bool,
    /// That of its `spec`.
    pub schema: Value,
    plural: String,
    /// Where it is written. One that was made up is nowhere.
    pub place: Option<Place>,
    /// Where the server has it, once it has.
    pub path: Option<String>,
    pub namespace: String,
    /// The operator did something new as soon as it was created.
    pub has_had_effect: bool,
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
        let GroupVersion { group, version } = GroupVersion::parse(text(&object["apiVersion"]));
        let kind = text(&object["kind"]);
        let mut crds = operator.crds.iter();
        let crd = crds.find(|crd| crd.group == group && crd.kind == kind);
        let served = crd.and_then(|crd| crd.version(version));
        Self {
            origin,
            is_own: crd.is_some(),
            schema: served.map_or(Value::Null, |one| {
                one.schema.at("properties.spec").to_json()
            }),
            plural: match crd {
                Some(crd) => crd.plural.to_owned(),
                None => crate::platform::resources::plural_of(kind),
            },
            place: at.map(Place::from),
            path: None,
            namespace: String::new(),
            has_had_effect: false,
            object,
        }
    }

    fn name(&self) -> &str {
        text(&self.object["metadata"]["name"])
    }

    pub fn title(&self) -> String {
        format!("{} `{}`", text(&self.object["kind"]), self.name())
    }

    pub fn spec(&self) -> Value {
        match &self.object["spec"] {
            Value::Null => json!({}),
            spec => spec.clone(),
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
        for object in Object::all_in(resources) {
            let given = of_object(object, Origin::User, operator);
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
        // What the user gives is the likeliest to work, and so is varied first.
        all.sort_by_key(|one| (one.object["kind"] != CRD_KIND, one.origin != Origin::User));
        Self { all }
    }

    pub fn own(&self) -> impl Iterator<Item = &Example> {
        self.all.iter().filter(|example| example.is_own)
    }

    /// The `apiVersion` and kind of those that no CRD here defines.
    pub fn foreign_kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        let objects = self.all.iter().filter(|one| !one.is_own);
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

fn of_object(object: Object, origin: Origin, operator: &Operator) -> Example {
    let at = Some(object.name_node().into());
    let mut json = object.node.to_json();
    // OLM moves what a bundle ships.
    if object.is_bundled && json["metadata"].is_object() {
        json["metadata"]["namespace"] = Value::Null;
    }
    Example::new(json, origin, at, operator)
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
