//! The resource that a Go type stands for.

use itertools::Itertools;

use super::Program;
use super::syntax::{children, descendants, field, unwrapped};
use crate::platform::resources;
use crate::text::table_rows;

pub struct Resource {
    pub group: String,
    pub plural: String,
    pub is_cluster_scoped: bool,
}

fn well_known(package: &str) -> Option<Vec<&'static str>> {
    let (unversioned, _) = package.rsplit_once('/')?;
    table_rows(include_str!("../../data/go-packages.tsv")).find(|row| row[0] == unversioned)
}

/// The API group of a package from outside the program.
pub fn known_group(package: &str) -> Option<&'static str> {
    let built_in = resources::ALL
        .iter()
        .find(|resource| resource.go_package == package);
    built_in
        .map(|resource| resource.group)
        .or_else(|| Some(well_known(package)?[1]))
}

/// The plural that controller-gen gives a regular English word.
fn plural_of(kind: &str) -> String {
    let name = kind.to_ascii_lowercase();
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if ["ss", "us", "x", "ch", "sh"]
            .iter()
            .any(|ending| name.ends_with(ending)) =>
        {
            name + "es"
        }
        _ if name.ends_with('s') => name,
        _ => name + "s",
    }
}

impl Program<'_> {
    pub fn resource_of(&self, package: &str, kind: &str) -> Option<Resource> {
        if let Some(known) = resources::ALL
            .iter()
            .find(|resource| resource.go_package == package && resource.kind == kind)
        {
            return Some(Resource {
                group: known.group.into(),
                plural: known.plural.into(),
                is_cluster_scoped: !known.is_namespaced,
            });
        }
        if let Some(row) = well_known(package) {
            return Some(Resource {
                group: row[1].into(),
                plural: plural_of(kind),
                is_cluster_scoped: row[2] == kind,
            });
        }
        let comments = self.comments_above(package, kind)?;
        let settings = comments
            .lines()
            .filter_map(|line| line.split_once("+kubebuilder:resource:"))
            .flat_map(|(_, rest)| rest.split(','));
        let settings = settings
            .filter_map(|setting| setting.split_once('='))
            .map(|(key, value)| (key.trim(), value.trim().trim_matches('"')));
        let setting = |name| {
            settings
                .clone()
                .find(|(key, _)| *key == name)
                .map(|(_, value)| value)
        };
        Some(Resource {
            group: self
                .registered_group(package, kind)
                .or_else(|| self.package_group(package))?,
            plural: setting("path").map_or_else(|| plural_of(kind), String::from),
            is_cluster_scoped: setting("scope") == Some("Cluster")
                || comments.contains("+genclient:nonNamespaced"),
        })
    }

    /// What stands between a type and the declaration before it; `None` if the package has no such type.
    fn comments_above(&self, package: &str, kind: &str) -> Option<&str> {
        self.in_package(package, kind).find_map(|unit| {
            let declares = |node: &tree_sitter::Node| {
                children(*node).into_iter().any(|spec| {
                    spec.kind() == "type_spec"
                        && field(spec, "name").is_some_and(|name| unit.text(name) == kind)
                })
            };
            let (before, declaration) = children(unit.root())
                .into_iter()
                .tuple_windows()
                .find(|(_, node)| declares(node))?;
            unit.source
                .file
                .text()
                .get(before.end_byte()..declaration.start_byte())
        })
    }

    /// The group in `AddKnownTypes(groupVersion, &Kind{})`.
    fn registered_group(&self, package: &str, kind: &str) -> Option<String> {
        self.in_package(package, "AddKnownTypes").find_map(|unit| {
            let calls = descendants(unit.root()).filter(|node| {
                field(*node, "function")
                    .is_some_and(|name| unit.text(name).ends_with("AddKnownTypes"))
            });
            let mut arguments = calls
                .filter_map(|call| field(call, "arguments"))
                .map(children);
            let arguments = arguments.find(|arguments| {
                arguments
                    .iter()
                    .any(|argument| unit.type_of(*argument) == Some((package, kind)))
            })?;
            let name = unit.text(arguments[0]);
            self.in_package(package, name).find_map(|unit| {
                self.string(
                    unit,
                    unit.keyed(
                        field(unwrapped(unit.global_declaration(name)?.value?), "body")?,
                        "Group",
                    )?,
                )
            })
        })
    }

    /// The group of `+groupName=`, else of the package's only `GroupVersion` literal.
    fn package_group(&self, package: &str) -> Option<String> {
        let tagged = self
            .in_package(package, "+groupName=")
            .find_map(|unit| unit.source.file.text().split_once("+groupName="));
        if let Some((_, rest)) = tagged {
            return Some(rest.lines().next()?.trim().trim_matches('"').to_owned());
        }
        let groups = self.in_package(package, "GroupVersion{").flat_map(|unit| {
            let literals = descendants(unit.root()).filter(|node| {
                field(*node, "type").is_some_and(|name| unit.text(name).ends_with(".GroupVersion"))
            });
            literals.filter_map(|literal| {
                self.string(unit, unit.keyed(field(literal, "body")?, "Group")?)
            })
        });
        groups.unique().exactly_one().ok()
    }
}
