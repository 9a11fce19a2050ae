//! Makes an [`Operator`] of a unit's files.

use super::{Input, Operator, Packaging, PackagingFiles, WrittenGrants, own_image};
use crate::kube::{Binding, Crd, Object, Role, Workload};
use crate::olm::{Bundle, BundleFiles, CSV_KIND, Form, folder_version};
use crate::yaml::{File, Node};

impl<'a> Operator<'a> {
    pub fn read(input: &'a Input) -> Self {
        let mut operator = match &input.packaging {
            PackagingFiles::Bundle(files) => Self::of_bundle(input, files),
            PackagingFiles::Chart(chart) => Self::of_chart(input, chart.root()),
            PackagingFiles::None => Self::of_manifests(input),
        };
        operator.own_container = own_image::choose(
            &operator.workloads,
            operator.package,
            operator.annotated_image(),
        );
        if operator.package.is_empty() {
            operator.package = operator
                .main_workload()
                .map_or("manifests", |workload| workload.name.text());
        }
        operator
    }

    /// All that the objects say by themselves.
    fn of_objects(input: &'a Input, packaging: Packaging<'a>, objects: Vec<Object<'a>>) -> Self {
        let absent = Node::absent(&input.whole);
        let owned_crds = match &packaging {
            Packaging::Bundle(bundle) => bundle.csv.owned_crds(),
            _ => absent,
        };
        Self {
            input,
            packaging,
            package: "",
            name: "",
            version: None,
            version_node: absent,
            workloads: Vec::new(),
            grants: WrittenGrants {
                permissions: Vec::new(),
                roles: objects.iter().copied().filter_map(Role::read).collect(),
                bindings: objects.iter().copied().filter_map(Binding::read).collect(),
            },
            crds: Crd::read_all(&objects, owned_crds),
            objects,
            own_container: None,
        }
    }

    fn of_manifests(input: &'a Input) -> Self {
        let objects = Object::all_in(&input.manifests);
        let workloads = objects
            .iter()
            .copied()
            .filter_map(Workload::of_object)
            .collect();
        Self {
            workloads,
            ..Self::of_objects(input, Packaging::Manifests, objects)
        }
    }

    fn of_chart(input: &'a Input, chart: Node<'a>) -> Self {
        let name = chart.get("name").text();
        let version_node = chart.get("appVersion");
        Self {
            packaging: Packaging::Chart,
            package: name.split('.').next().unwrap_or(name),
            name,
            version: folder_version(version_node.text()),
            version_node,
            ..Self::of_manifests(input)
        }
    }

    fn of_bundle(input: &'a Input, files: &'a BundleFiles) -> Self {
        // OLM does not look inside a List or a Template, as kubectl does.
        let mut objects = if files.form == Form::Loose {
            Object::all_in(&input.manifests)
        } else {
            input
                .manifests
                .iter()
                .flat_map(File::documents)
                .filter_map(Object::read)
                .collect()
        };
        for object in &mut objects {
            object.is_bundled = true;
        }
        let first_csv = objects.iter().position(|object| object.kind == CSV_KIND);
        let csv = first_csv.map(|at| objects.remove(at).node);
        let Some(bundle) = Bundle::read(&input.whole, files, csv) else {
            let package = files
                .declared_package()
                .or(files.package_folder.as_deref())
                .unwrap_or("");
            return Self {
                package,
                ..Self::of_objects(input, Packaging::BundleWithoutCsv, objects)
            };
        };
        let csv = bundle.csv;
        let mut operator = Self {
            package: bundle.package,
            name: bundle.name,
            version: bundle.version.clone(),
            version_node: bundle.version_node,
            workloads: csv.workloads(),
            ..Self::of_objects(input, Packaging::Bundle(Box::new(bundle)), objects)
        };
        operator.grants.permissions = csv.permissions();
        operator
    }
}
