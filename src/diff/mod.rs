//! What changed between two releases, compared by meaning.

mod permissions;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use crate::kube::{Image, schema};
use crate::operator::{Operator, Watch};
use crate::platform::Platform;

pub use permissions::Permission;

/// One thing's value in each release; `None` where the release does not have it.
#[derive(Serialize)]
pub struct Change {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// What differs between two releases, in the shape of `diff --format json`.
#[derive(Serialize)]
pub struct Diff {
    /// What the old release is called.
    pub old: String,
    /// What the new release is called.
    pub new: String,
    pub images: Vec<Change>,
    pub install_modes: Vec<Change>,
    /// Where each workload is told to watch.
    pub watch: Vec<Change>,
    pub crd_versions: Vec<Change>,
    /// Changes of a schema that existing objects may not survive.
    pub schemas: Vec<String>,
    pub permissions_gained: Vec<Permission>,
    pub permissions_lost: Vec<Permission>,
}

impl Diff {
    pub fn between<'a>(old: &'a Operator<'a>, new: &'a Operator<'a>, platform: Platform) -> Self {
        Self {
            old: title(old),
            new: title(new),
            images: changes(&images(old), &images(new)),
            install_modes: changes(&install_modes(old), &install_modes(new)),
            watch: changes(&watch_settings(old), &watch_settings(new)),
            crd_versions: changes(&crd_versions(old), &crd_versions(new)),
            schemas: schema_changes(old, new),
            permissions_gained: permissions::beyond(new, old, platform),
            permissions_lost: permissions::beyond(old, new, platform),
        }
    }
}

/// A CSV's name holds its version. Both releases of a chart have one name, so the path serves.
fn title(operator: &Operator) -> String {
    match operator.bundle() {
        Some(bundle) => bundle.name.to_owned(),
        None => operator.input.source.clone(),
    }
}

/// One release's things of one kind: the name of each, and its value in words.
type Values = BTreeMap<String, String>;

/// In the order of their names.
fn changes(old: &Values, new: &Values) -> Vec<Change> {
    let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    names
        .into_iter()
        .filter(|&name| old.get(name) != new.get(name))
        .map(|name| Change {
            name: name.clone(),
            old: old.get(name).cloned(),
            new: new.get(name).cloned(),
        })
        .collect()
}

fn images(operator: &Operator) -> Values {
    let mut values = Values::new();
    for workload in &operator.workloads {
        for container in &workload.containers {
            let name = format!("{}/{}", workload.name.text(), container.name());
            values.insert(name, container.image.text().to_owned());
        }
    }

    // An entry's own name is optional and often generated, so related images go by repository.
    let related_by_name = operator
        .related_images()
        .filter(|image| !is_run(operator, image))
        .into_group_map_by(Image::name);
    for (name, images) in related_by_name {
        let mut references = images.iter().map(Image::text).sorted().dedup();
        values.insert(format!("related: {name}"), references.join(", "));
    }
    values
}

fn is_run(operator: &Operator, image: &Image) -> bool {
    operator
        .containers()
        .any(|container| container.image.text() == image.text())
}

fn install_modes(operator: &Operator) -> Values {
    operator
        .modes()
        .iter()
        .map(|mode| (mode.name().to_owned(), "supported".to_owned()))
        .collect()
}

fn watch_settings(operator: &Operator) -> Values {
    let mut values = Values::new();
    for workload in &operator.workloads {
        let name = workload.name.text().to_owned();
        values.insert(name, describe_watch(workload.watch()));
    }
    values
}

fn describe_watch(watch: Watch) -> String {
    match watch {
        Watch::Targets => "the OperatorGroup's targets".into(),
        Watch::OwnNamespace => "its own namespace".into(),
        Watch::Empty | Watch::Absent => "not set, so all namespaces".into(),
        Watch::Fixed(names) => format!("the namespace {names}"),
        Watch::Hidden => "a value from outside the manifests".into(),
    }
}

fn crd_versions(operator: &Operator) -> Values {
    let mut values = Values::new();
    for (crd, manifest) in operator.shipped_crds() {
        for version in crd.versions() {
            let mut traits = Vec::new();
            if version.is_served {
                traits.push("served");
            } else {
                traits.push("not served");
            }
            if version.is_storage {
                traits.push("storage");
            }
            if crd.is_cluster_scoped() {
                traits.push("cluster-scoped");
            }
            let name = format!("{} {}", manifest.name, version.name.text());
            values.insert(name, traits.join(", "));
        }
    }
    values
}

/// A sentence for each breaking change, in the versions of CRDs that both releases have.
fn schema_changes(old: &Operator, new: &Operator) -> Vec<String> {
    let mut sentences = Vec::new();
    for (crd, manifest) in new.shipped_crds() {
        let Some(old_crd) = old.crd(crd.group, crd.plural) else {
            continue;
        };
        for version in crd.versions() {
            let name = version.name.text();
            let Some(old_version) = old_crd.version(name) else {
                continue;
            };
            for change in schema::changes(old_version.schema, version.schema) {
                sentences.push(format!("{} {name}: {change}", manifest.name));
            }
        }
    }
    sentences
}
