//! What changed between two releases, compared by meaning.

mod permissions;

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

use crate::kube::{Workload, schema};
use crate::olm::Mode;
use crate::operator::{Operator, Watch};

pub use permissions::Permission;

/// One thing's value in each release; `None` where the release does not have it.
#[derive(Serialize)]
pub struct Change {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Serialize)]
pub struct Diff {
    pub old: String,
    pub new: String,
    pub images: Vec<Change>,
    pub install_modes: Vec<Change>,
    pub watch: Vec<Change>,
    pub crd_versions: Vec<Change>,
    /// Changes of a schema that existing objects may not survive.
    pub schemas: Vec<String>,
    pub permissions_gained: Vec<Permission>,
    pub permissions_lost: Vec<Permission>,
}

type Facts = BTreeMap<String, String>;

impl Diff {
    pub fn between<'a>(old: &'a Operator<'a>, new: &'a Operator<'a>) -> Self {
        let changes = |facts: fn(&Operator) -> Facts| {
            let pairs = facts(old)
                .into_iter()
                .merge_join_by(facts(new), |left, right| left.0.cmp(&right.0));
            let changes = pairs.map(|pair| match pair {
                EitherOrBoth::Both((name, old), (_, new)) => Change {
                    name,
                    old: Some(old),
                    new: Some(new),
                },
                EitherOrBoth::Left((name, old)) => Change {
                    name,
                    old: Some(old),
                    new: None,
                },
                EitherOrBoth::Right((name, new)) => Change {
                    name,
                    old: None,
                    new: Some(new),
                },
            });
            changes.filter(|change| change.old != change.new).collect()
        };
        let title = |operator: &Operator| {
            if operator.bundle().is_some() {
                operator.name.to_owned()
            } else {
                operator.input.source.clone()
            }
        };
        Self {
            old: title(old),
            new: title(new),
            images: changes(images),
            install_modes: changes(|operator| {
                operator
                    .modes()
                    .iter()
                    .map(|mode| (Mode::name(*mode).into(), "supported".into()))
                    .collect()
            }),
            watch: changes(|operator| {
                operator
                    .workloads
                    .iter()
                    .map(|workload| (workload.name.text().into(), watch(workload)))
                    .collect()
            }),
            crd_versions: changes(crd_versions),
            schemas: schemas(old, new),
            permissions_gained: permissions::beyond(new, old),
            permissions_lost: permissions::beyond(old, new),
        }
    }
}

fn images(operator: &Operator) -> Facts {
    let running = operator.workloads.iter().flat_map(|workload| {
        workload.containers.iter().map(|container| {
            (
                format!("{}/{}", workload.name.text(), container.name()),
                container.image.text().to_owned(),
            )
        })
    });
    let is_running = |text: &str| {
        operator
            .containers()
            .any(|container| container.image.text() == text)
    };
    let related = operator
        .related_images()
        .filter(|image| !is_running(image.text()))
        .into_group_map_by(|image| image.name());
    let related = related.into_iter().map(|(name, images)| {
        (
            format!("related: {name}"),
            images
                .iter()
                .map(|image| image.text())
                .sorted()
                .dedup()
                .join(", "),
        )
    });
    running.chain(related).collect()
}

fn watch(workload: &Workload) -> String {
    match workload.watch() {
        Watch::Targets => "the OperatorGroup's targets".into(),
        Watch::OwnNamespace => "its own namespace".into(),
        Watch::Empty | Watch::Absent => "not set, so all namespaces".into(),
        Watch::Fixed(names) => format!("the namespace {names}"),
        Watch::Hidden => "a value from outside the manifests".into(),
    }
}

fn crd_versions(operator: &Operator) -> Facts {
    let versions = operator.shipped_crds().flat_map(|(crd, manifest)| {
        let scope = if crd.is_cluster_scoped() {
            ", cluster-scoped"
        } else {
            ""
        };
        crd.versions().into_iter().map(move |version| {
            let (served, storage) = (
                if version.is_served {
                    "served"
                } else {
                    "not served"
                },
                if version.is_storage { ", storage" } else { "" },
            );
            (
                format!("{} {}", manifest.name, version.name.text()),
                format!("{served}{storage}{scope}"),
            )
        })
    });
    versions.collect()
}

fn schemas(old: &Operator, new: &Operator) -> Vec<String> {
    let mut lines = Vec::new();
    for (crd, manifest) in new.shipped_crds() {
        for version in crd.versions() {
            let before = old
                .crd(crd.group, crd.plural)
                .and_then(|old| old.version(version.name.text()));
            let changes = before
                .into_iter()
                .flat_map(|before| schema::changes(before.schema, version.schema));
            lines.extend(
                changes
                    .map(|change| format!("{} {}: {change}", manifest.name, version.name.text())),
            );
        }
    }
    lines
}
