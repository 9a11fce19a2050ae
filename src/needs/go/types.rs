//! The API resource that a Go type stands for.

use itertools::Itertools;
use tree_sitter::Node;

use super::Program;
use super::file::{ParsedFile, QualifiedName};
use super::syntax::{arguments, children, descendants};
use super::values::Expression;
use crate::platform::resources;
use crate::text::table_rows;

/// What an RBAC rule must name to reach the objects of one Go type.
pub struct ApiResource {
    pub group: String,
    pub plural: String,
    pub is_cluster_scoped: bool,
}

/// A package of another project's API types, from `go-packages.tsv`.
struct ThirdPartyPackage {
    group: &'static str,
    /// The one kind in it that is cluster-scoped; empty if none is.
    cluster_scoped_kind: &'static str,
}

impl ThirdPartyPackage {
    fn find(import_path: &str) -> Option<Self> {
        let (unversioned, _version) = import_path.rsplit_once('/')?;
        for row in table_rows(include_str!("../../data/go-packages.tsv")) {
            if let [path, group, cluster_scoped_kind] = row[..]
                && path == unversioned
            {
                return Some(Self {
                    group,
                    cluster_scoped_kind,
                });
            }
        }
        None
    }
}

/// The API group of a package from outside the program.
pub fn known_group(package: &str) -> Option<&'static str> {
    let built_in = resources::ALL
        .iter()
        .find(|resource| resource.go_package == package);
    if let Some(resource) = built_in {
        return Some(resource.group);
    }
    Some(ThirdPartyPackage::find(package)?.group)
}

fn built_in_resource(kind: QualifiedName) -> Option<ApiResource> {
    let resource = resources::ALL
        .iter()
        .find(|resource| resource.go_package == kind.package && resource.kind == kind.name)?;
    Some(ApiResource {
        group: resource.group.into(),
        plural: resource.plural.into(),
        is_cluster_scoped: !resource.is_namespaced,
    })
}

fn third_party_resource(kind: QualifiedName) -> Option<ApiResource> {
    let package = ThirdPartyPackage::find(kind.package)?;
    Some(ApiResource {
        group: package.group.into(),
        plural: resources::plural_of(kind.name),
        is_cluster_scoped: package.cluster_scoped_kind == kind.name,
    })
}

impl Program<'_> {
    /// The resource of a type: from the built-in tables, or else from the type's own source.
    pub fn resource_of(&self, kind: QualifiedName) -> Option<ApiResource> {
        built_in_resource(kind)
            .or_else(|| third_party_resource(kind))
            .or_else(|| self.declared_resource(kind))
    }

    /// Reads the markers that controller-gen and client-gen read.
    fn declared_resource(&self, kind: QualifiedName) -> Option<ApiResource> {
        let comments = self
            .package_files_mentioning(kind.package, kind.name)
            .find_map(|file| comments_above_type(file, kind.name))?;
        // One package may register its types in several groups, so the type's own comes first.
        let group = self
            .registered_group(kind)
            .or_else(|| self.marked_group(kind.package))
            .or_else(|| self.only_group_version(kind.package))?;
        let plural = match resource_setting(comments, "path") {
            Some(path) => path.to_owned(),
            None => resources::plural_of(kind.name),
        };
        let is_cluster_scoped = resource_setting(comments, "scope") == Some("Cluster")
            || comments.contains("+genclient:nonNamespaced");
        Some(ApiResource {
            group,
            plural,
            is_cluster_scoped,
        })
    }

    /// The group of `groupVersion` in `AddKnownTypes(groupVersion, &Kind{})`.
    fn registered_group(&self, kind: QualifiedName) -> Option<String> {
        self.package_files_mentioning(kind.package, "AddKnownTypes")
            .filter_map(|file| registered_group_version(file, kind))
            .find_map(|group_version| {
                let literal = self.global_value(group_version)?;
                self.string(literal.member("Group")?)
            })
    }

    /// The group in a package's `+groupName=` marker.
    fn marked_group(&self, package: &str) -> Option<String> {
        const MARKER: &str = "+groupName=";
        let file = self.package_files_mentioning(package, MARKER).next()?;
        let (_, after_marker) = file.whole_text().split_once(MARKER)?;
        let group = after_marker.lines().next()?;
        Some(unquoted(group).to_owned())
    }

    /// The group of a package's `GroupVersion{...}` literals, if they agree on one.
    fn only_group_version(&self, package: &str) -> Option<String> {
        let mut groups = Vec::new();
        for file in self.package_files_mentioning(package, "GroupVersion{") {
            for node in descendants(file.root()) {
                if let Some(type_name) = file.field_text(node, "type")
                    && type_name.ends_with(".GroupVersion")
                    && let Some(member) = (Expression { file, node }).member("Group")
                    && let Some(group) = self.string(member)
                {
                    groups.push(group);
                }
            }
        }
        groups.into_iter().all_equal_value().ok()
    }
}

/// The variable in the `AddKnownTypes(variable, ...)` call that registers a type.
fn registered_group_version<'a>(
    file: &ParsedFile<'a>,
    kind: QualifiedName<'a>,
) -> Option<QualifiedName<'a>> {
    for call in descendants(file.root()) {
        let function = file.field_text(call, "function").unwrap_or("");
        if !function.ends_with("AddKnownTypes") {
            continue;
        }
        let arguments = arguments(call);
        let mut types = arguments.iter().map(|&argument| file.type_of(argument));
        if types.contains(&Some(kind)) {
            return Some(QualifiedName {
                package: kind.package,
                name: file.text(*arguments.first()?),
            });
        }
    }
    None
}

/// All that stands between a type and the declaration before it, or `None` if the file has no such
/// type. Markers are often set off from the type's doc comment by a blank line.
fn comments_above_type<'a>(file: &ParsedFile<'a>, name: &str) -> Option<&'a str> {
    let (previous, declaration) = children(file.root())
        .into_iter()
        .tuple_windows()
        .find(|&(_, node)| declares_type(file, node, name))?;
    file.whole_text()
        .get(previous.end_byte()..declaration.start_byte())
}

fn declares_type(file: &ParsedFile, declaration: Node, name: &str) -> bool {
    children(declaration)
        .into_iter()
        .any(|spec| spec.kind() == "type_spec" && file.field_text(spec, "name") == Some(name))
}

/// The value of a key in `+kubebuilder:resource:key=value,key=value`.
fn resource_setting<'a>(comments: &'a str, wanted: &str) -> Option<&'a str> {
    for line in comments.lines() {
        let Some((_, settings)) = line.split_once("+kubebuilder:resource:") else {
            continue;
        };
        for setting in settings.split(',') {
            if let Some((key, value)) = setting.split_once('=')
                && key.trim() == wanted
            {
                return Some(unquoted(value));
            }
        }
    }
    None
}

fn unquoted(value: &str) -> &str {
    value.trim().trim_matches('"')
}
