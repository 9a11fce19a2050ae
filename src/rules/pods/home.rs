//! The namespace that a workload's pods are created in, as far as the operator says.

use serde_json::Value;

use crate::kube::Workload;
use crate::rules::prelude::*;

pub struct Home<'a> {
    /// `None` if whoever installs picks it.
    pub name: Option<String>,
    /// The Namespace that the operator brings for it.
    pub manifest: Option<Manifest<'a>>,
}

pub struct Manifest<'a> {
    pub at: Node<'a>,
    metadata: Value,
    /// The pods are sure to be created in it, and not only likely to be.
    pub is_certain: bool,
}

impl Manifest<'_> {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.metadata["labels"][key].as_str()
    }

    pub fn has_annotation(&self, key: &str) -> bool {
        self.metadata["annotations"][key].is_string()
    }
}

impl<'a> Home<'a> {
    pub fn of(cx: &Context<'a>, workload: &Workload) -> Self {
        let Some(bundle) = cx.operator.bundle() else {
            return Self::of_object(cx, workload);
        };
        let at = bundle.csv.namespace_template();
        let template = serde_json::from_str::<Value>(at.text()).ok();
        Self {
            name: bundle.csv.suggested_namespace(),
            manifest: template.map(|namespace| Manifest {
                at,
                metadata: namespace["metadata"].clone(),
                // The console offers it, and a user may choose another.
                is_certain: false,
            }),
        }
    }

    fn of_object(cx: &Context<'a>, workload: &Workload) -> Self {
        let written = Some(workload.namespace).filter(|name| !name.is_empty());
        let name = written.or(cx.settings.namespace.as_deref());
        let objects = cx.operator.objects.iter();
        let mut shipped = objects.filter(|object| object.kind == "Namespace");
        let namespace = match name {
            Some(name) => shipped.find(|object| object.name == name),
            None => shipped.exactly_one().ok(),
        };
        let is_stand_in = |name| name == STAND_IN && cx.settings.namespace.is_none();
        Self {
            name: name.filter(|&name| !is_stand_in(name)).map(str::to_owned),
            manifest: namespace.map(|object| Manifest {
                at: object.name_node(),
                metadata: object.node.get("metadata").to_json(),
                is_certain: name.is_some() || is_stand_in(object.name),
            }),
        }
    }
}

/// What Helm renders for the release's namespace when it is told none.
const STAND_IN: &str = "default";
