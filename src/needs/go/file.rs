//! One parsed Go file: its text, its imports, and the names that those give a meaning to.

use std::collections::HashMap;

use tree_sitter::{Node, Parser, Tree};

use super::syntax::{children, descendants, field, unwrapped};
use crate::needs::{GoFile, Place};

/// A file and its syntax tree.
pub struct ParsedFile<'a> {
    source: &'a GoFile,
    tree: Tree,
    /// Import paths, by the name that this file uses for each.
    imports: HashMap<&'a str, &'a str>,
}

/// A name, with the package that declares it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct QualifiedName<'a> {
    /// The package's import path.
    pub package: &'a str,
    /// All that follows the package, so `v1.GroupVersion.Group` gives `GroupVersion.Group`.
    pub name: &'a str,
}

impl QualifiedName<'_> {
    /// Whether it belongs to Kubernetes's RBAC types, in any version.
    pub fn is_from_rbac(self) -> bool {
        self.package.starts_with("k8s.io/api/rbac/")
    }
}

impl<'a> ParsedFile<'a> {
    /// A file with syntax errors still gives a tree, of the parts that make sense.
    pub fn parse(source: &'a GoFile) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_go::LANGUAGE.into()).ok()?;
        let mut file = Self {
            source,
            tree: parser.parse(source.file.text(), None)?,
            imports: HashMap::new(),
        };
        file.imports = file.read_imports();
        Some(file)
    }

    fn read_imports(&self) -> HashMap<&'a str, &'a str> {
        let specs = children(self.root())
            .into_iter()
            .filter(|node| node.kind() == "import_declaration")
            .flat_map(descendants)
            .filter(|node| node.kind() == "import_spec");
        let mut imports = HashMap::new();
        for spec in specs {
            let Some(quoted_path) = self.field_text(spec, "path") else {
                continue;
            };
            let path = quoted_path.trim_matches(['"', '`']);
            // Only the package's own source tells its name. By convention its path ends with it.
            let last_part = path.rsplit('/').next().unwrap_or(path);
            let name = self.field_text(spec, "name").unwrap_or(last_part);
            imports.insert(name, path);
        }
        imports
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn whole_text(&self) -> &'a str {
        self.source.file.text()
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.whole_text().get(node.byte_range()).unwrap_or("")
    }

    pub fn field_text(&self, node: Node, name: &str) -> Option<&'a str> {
        field(node, name).map(|child| self.text(child))
    }

    pub fn place(&self, node: Node) -> Place {
        self.place_between(node.start_byte(), node.end_byte())
    }

    pub fn place_between(&self, start: usize, end: usize) -> Place {
        self.source.file.span(start, end).into()
    }

    /// Resolves `alias.Name` through the imports, and a bare `Name` to this file's package.
    pub fn qualified_name(&self, node: Node) -> Option<QualifiedName<'a>> {
        match node.kind() {
            "identifier" | "type_identifier" => Some(QualifiedName {
                package: &self.source.package,
                name: self.text(node),
            }),
            "qualified_type" | "selector_expression" => {
                let (alias, name) = self.text(node).split_once('.')?;
                Some(QualifiedName {
                    package: self.imports.get(alias)?,
                    name: name.trim(),
                })
            }
            _ => None,
        }
    }

    /// The value of a key in a struct literal: `x` in `T{Key: x}`.
    pub fn value_in_literal<'t>(&self, literal: Node<'t>, key: &str) -> Option<Node<'t>> {
        self.value_in_body(field(unwrapped(literal), "body")?, key)
    }

    /// The value of a key in the body of a struct literal: `x` in `{Key: x}`.
    pub fn value_in_body<'t>(&self, body: Node<'t>, key: &str) -> Option<Node<'t>> {
        for element in children(body) {
            if element.kind() == "keyed_element"
                && let [name, value] = children(element)[..]
                && self.text(name) == key
            {
                return Some(unwrapped(value));
            }
        }
        None
    }
}
