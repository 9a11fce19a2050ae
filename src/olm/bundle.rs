//! One release of an operator: an OLM bundle, or manifests that fill the same workloads and grants.

use itertools::Itertools;
use semver::Version;

use super::{Form, Input, Mode, catalog, folder_version};
use crate::kube::{
    Binding, Container, Crd, Image, Object, Permission, PolicyRule, Role, Subject, Workload,
};
use crate::operator::own_image;
use crate::platform::resources;
use crate::yaml::{File, Kind, Node};

pub struct Bundle<'a> {
    pub input: &'a Input,
    pub package: &'a str,
    pub name: &'a str,
    pub name_node: Node<'a>,
    pub version: Option<Version>,
    /// `spec.version`, or a chart's `appVersion`.
    pub version_node: Node<'a>,
    /// Absent when no CSV could be read. For a listing, its `olm.csv.metadata`.
    pub csv: Node<'a>,
    /// The `olm.bundle` that it was read from.
    pub catalog_entry: Node<'a>,
    spec: Node<'a>,
    pub csv_annotations: Node<'a>,
    /// The map in `metadata/annotations.yaml`.
    pub annotations: Node<'a>,
    /// Everything shipped beside the CSV.
    pub objects: Vec<Object<'a>>,
    pub modes: Vec<Mode>,
    pub workloads: Vec<Workload<'a>>,
    pub permissions: Vec<Permission<'a>>,
    pub roles: Vec<Role<'a>>,
    pub bindings: Vec<Binding<'a>>,
    pub crds: Vec<Crd<'a>>,
    operator: Option<(usize, usize)>,
}

impl<'a> Bundle<'a> {
    pub const ANNOTATION_PREFIX: &'static str = "operators.operatorframework.io.bundle.";

    pub fn read(input: &'a Input) -> Self {
        let absent = Node::absent(&input.whole);
        let is_plain = matches!(input.form, Form::Manifests | Form::Chart);
        let roots = input.manifests.iter().flat_map(|file| file.documents());
        let mut objects = if is_plain {
            Object::all_in(&input.manifests)
        } else {
            roots.filter_map(Object::read).collect()
        };
        let chart = input
            .metadata
            .first()
            .filter(|_| input.form == Form::Chart)
            .and_then(|file| file.documents().next())
            .unwrap_or(absent);
        let csv = objects
            .iter()
            .position(|object| object.kind == Object::CSV)
            .map_or(absent, |at| objects.remove(at).node);
        let mut annotations = input
            .metadata
            .iter()
            .flat_map(|file| file.documents())
            .map(|root| root.get("annotations"));
        let catalog_entry = input
            .catalog_entry
            .as_ref()
            .and_then(|(file, at)| file.documents().nth(*at))
            .unwrap_or(absent);
        let property = |kind| {
            catalog::properties(catalog_entry, kind)
                .next()
                .unwrap_or(absent)
        };
        let (csv, spec, metadata, name_node, version_node) = match input.form {
            Form::Listing => {
                let kept = property("olm.csv.metadata");
                (
                    kept,
                    kept,
                    kept,
                    catalog_entry.get("name"),
                    property("olm.package").get("version"),
                )
            }
            _ => {
                let version = if csv.exists() {
                    csv.at("spec.version")
                } else {
                    chart.get("appVersion")
                };
                (
                    csv,
                    csv.get("spec"),
                    csv.get("metadata"),
                    csv.at("metadata.name"),
                    version,
                )
            }
        };
        let supported = spec
            .get("installModes")
            .items()
            .filter(|entry| entry.get("supported").is_true());
        let mut bundle = Self {
            input,
            package: "",
            name: name_node.text(),
            name_node,
            catalog_entry,
            spec,
            csv_annotations: metadata.get("annotations"),
            version: folder_version(version_node.text()),
            version_node,
            csv,
            annotations: annotations
                .find(|node| node.kind() == Kind::Map)
                .unwrap_or(absent),
            modes: supported
                .filter_map(|entry| Mode::named(entry.get("type").text()))
                .sorted()
                .dedup()
                .collect(),
            workloads: Workload::of_csv(spec),
            permissions: Permission::read_all(spec.at("install.spec")),
            roles: objects.iter().copied().filter_map(Role::read).collect(),
            bindings: objects.iter().copied().filter_map(Binding::read).collect(),
            crds: Crd::read_all(&objects, spec.at("customresourcedefinitions.owned")),
            objects,
            operator: None,
        };
        if bundle.is_plain() {
            bundle.workloads = bundle
                .objects
                .iter()
                .copied()
                .filter_map(Workload::of_object)
                .collect();
            bundle.name = chart.get("name").text();
        }
        let names = [
            bundle.bundle_annotation("package.v1").text(),
            catalog_entry.get("package").text(),
            bundle.name_prefix(),
            input.package_folder.as_deref().unwrap_or(""),
        ];
        bundle.package = names
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or("");
        bundle.operator =
            own_image::choose(&bundle.workloads, bundle.package, bundle.annotated_image());
        if bundle.package.is_empty() {
            bundle.package = bundle
                .operator()
                .map_or("manifests", |operator| operator.name.text());
        }
        bundle
    }

    /// Whether it is applied as it is, with no OLM.
    pub fn is_plain(&self) -> bool {
        matches!(self.input.form, Form::Manifests | Form::Chart) && !self.csv.exists()
    }

    /// Whether only the part of the CSV that a catalog keeps is known.
    pub fn is_listing(&self) -> bool {
        self.input.form == Form::Listing
    }

    /// The namespace that plain manifests put an account in, if they say.
    pub fn namespace_of(&self, account: &str) -> Option<&'a str> {
        let running = self
            .workloads
            .iter()
            .filter(|workload| workload.account() == account)
            .map(|workload| workload.namespace);
        let created = self
            .objects
            .iter()
            .filter(|object| object.kind == Subject::ACCOUNT && object.name == account);
        let subjects = self
            .bindings
            .iter()
            .flat_map(|binding| &binding.subjects)
            .filter(|subject| subject.name == account);
        let mut namespaces = running
            .chain(created.map(|object| object.namespace().text()))
            .chain(subjects.map(|subject| subject.namespace));
        namespaces
            .find(|name| !name.is_empty())
            .filter(|_| self.is_plain())
    }

    /// `demo` of `demo.v1.0.0`.
    pub fn name_prefix(&self) -> &'a str {
        self.name.split('.').next().unwrap_or(self.name)
    }

    /// The version as the CSV spells it, else the folder's name.
    pub fn release(&self) -> String {
        self.version_node
            .non_empty()
            .or(self.input.folder_name.as_deref())
            .unwrap_or("")
            .to_owned()
    }

    pub fn spec(&self, path: &str) -> Node<'a> {
        match path
            .strip_prefix("customresourcedefinitions")
            .filter(|_| self.is_listing())
        {
            Some(rest) => self.spec.at(&format!("crdDescriptions{rest}")),
            None => self.spec.at(path),
        }
    }

    pub fn csv_annotation(&self, name: &str) -> Node<'a> {
        self.csv_annotations.entry(name)
    }

    pub fn bundle_annotation(&self, short_name: &str) -> Node<'a> {
        self.annotations
            .entry(&format!("{}{short_name}", Self::ANNOTATION_PREFIX))
    }

    pub fn channels(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.bundle_annotation("channels.v1")
            .text()
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
    }

    /// A bundle that names no channel may be in any.
    pub fn shares_channel(&self, other: &Bundle) -> bool {
        self.channels().next().is_none()
            || self.channels().any(|name| other.channels().contains(&name))
    }

    pub fn annotated_image(&self) -> Option<Image<'a>> {
        let node = self.csv_annotation("containerImage");
        node.non_empty().map(|_| Image::read(node))
    }

    pub fn suggested_namespace(&self) -> Option<String> {
        let template = self
            .csv_annotation("operatorframework.io/suggested-namespace-template")
            .text();
        let template = serde_json::from_str::<serde_json::Value>(template).unwrap_or_default();
        let plain = self
            .csv_annotation("operatorframework.io/suggested-namespace")
            .non_empty();
        template["metadata"]["name"]
            .as_str()
            .or(plain)
            .map(str::to_owned)
    }

    pub fn supports(&self, mode: Mode) -> bool {
        self.modes.contains(&mode)
    }

    pub fn namespaced_modes(&self) -> Vec<Mode> {
        self.modes
            .iter()
            .copied()
            .filter(|&mode| mode != Mode::All)
            .collect()
    }

    /// Whether every file that ships with the CSV was read, so that what is not here does not exist.
    pub fn is_complete(&self) -> bool {
        let is_part = match self.input.form {
            Form::LoneCsv | Form::Listing => true,
            Form::Embedded => self.objects.is_empty(),
            Form::Manifests => self.bindings.is_empty(),
            _ => false,
        };
        !is_part && self.input.broken_files().next().is_none()
    }

    /// For a bundle that is not judged itself, so that no finding would say what is wrong with it.
    pub fn ensure_whole(&self) -> anyhow::Result<()> {
        self.input
            .broken_files()
            .try_for_each(File::ensure_readable)?;
        anyhow::ensure!(
            self.csv.exists() || self.is_plain(),
            "it has no ClusterServiceVersion"
        );
        Ok(())
    }

    pub fn operator(&self) -> Option<&Workload<'a>> {
        self.operator.map(|(workload, _)| &self.workloads[workload])
    }

    pub fn own_image(&self) -> Option<Image<'a>> {
        self.operator
            .map(|(workload, container)| self.workloads[workload].containers[container].image)
    }

    pub fn containers(&self) -> impl Iterator<Item = &Container<'a>> {
        self.workloads
            .iter()
            .flat_map(|workload| &workload.containers)
    }

    pub fn related_images(&self) -> impl Iterator<Item = Image<'a>> + use<'a> {
        self.spec("relatedImages")
            .items()
            .map(|entry| Image::read(entry.get("image")))
    }

    /// The accounts that the workloads run as.
    pub fn workload_accounts(&self) -> Vec<&'a str> {
        self.workloads
            .iter()
            .map(Workload::account)
            .unique()
            .collect()
    }

    /// The accounts that an install creates.
    pub fn created_accounts(&self) -> impl Iterator<Item = &'a str> {
        let shipped = self
            .objects
            .iter()
            .filter(|object| object.kind == "ServiceAccount")
            .map(|object| object.name);
        self.permissions
            .iter()
            .filter_map(|permission| permission.account.non_empty())
            .chain(shipped)
    }

    /// Every account that the bundle runs or creates.
    pub fn accounts(&self) -> Vec<&'a str> {
        self.workloads
            .iter()
            .map(Workload::account)
            .chain(self.created_accounts())
            .unique()
            .collect()
    }

    pub fn written_rules(&self) -> impl Iterator<Item = &PolicyRule<'a>> {
        let in_csv = self
            .permissions
            .iter()
            .flat_map(|permission| &permission.rules);
        in_csv.chain(self.roles.iter().flat_map(|role| &role.rules))
    }

    /// The CRDs that have a manifest here.
    pub fn shipped_crds(&self) -> impl Iterator<Item = (&Crd<'a>, Object<'a>)> {
        self.crds
            .iter()
            .filter_map(|crd| Some((crd, crd.manifest?)))
    }

    pub fn release_config(&self) -> Option<Node<'a>> {
        self.input.release_config.as_ref()?.documents().next()
    }

    pub fn crd(&self, group: &str, plural: &str) -> Option<&Crd<'a>> {
        self.crds
            .iter()
            .find(|crd| crd.plural == plural && crd.group == group)
    }

    /// Whether a resource is known to have no namespace, from the bundle's CRDs or the built-in table.
    pub fn is_cluster_scoped(&self, group: &str, resource: &str) -> bool {
        let plural = resources::without_subresource(resource);
        match resources::find(group, plural) {
            Some(built_in) => !built_in.is_namespaced,
            None => self.crd(group, plural).is_some_and(Crd::is_cluster_scoped),
        }
    }
}
