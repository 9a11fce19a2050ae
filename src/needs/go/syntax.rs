//! One parsed Go file, and ways to walk it.

use std::collections::HashMap;

use tree_sitter::{Node, Parser, Tree};

use crate::needs::{GoFile, Place};

pub struct Unit<'a> {
    pub source: &'a GoFile,
    tree: Tree,
    /// Import paths by the name that the file uses.
    imports: HashMap<&'a str, &'a str>,
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| child.kind() != "comment")
        .collect()
}

pub fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// `root` and every node below it, in source order.
pub fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = root.walk();
    std::iter::successors(Some(root), move |_| {
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                cursor.goto_parent().then_some(())?;
            }
        }
        Some(cursor.node())
    })
}

/// The expression inside `&`, `*`, brackets and an element of a literal.
pub fn unwrapped(mut node: Node<'_>) -> Node<'_> {
    while matches!(
        node.kind(),
        "literal_element" | "parenthesized_expression" | "unary_expression" | "pointer_type"
    ) && let Some(&inner) = children(node).first()
    {
        node = inner;
    }
    node
}

/// What a name is declared as.
#[derive(Clone, Copy)]
pub struct Declaration<'t> {
    pub type_node: Option<Node<'t>>,
    pub value: Option<Node<'t>>,
}

impl<'a> Unit<'a> {
    pub fn parse(source: &'a GoFile) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_go::LANGUAGE.into()).ok()?;
        let mut unit = Self {
            source,
            tree: parser.parse(source.file.text(), None)?,
            imports: HashMap::new(),
        };
        let declarations = children(unit.root())
            .into_iter()
            .filter(|node| node.kind() == "import_declaration");
        let specs = declarations
            .flat_map(descendants)
            .filter(|node| node.kind() == "import_spec");
        let imports = specs.filter_map(|spec| {
            let path = unit.text(field(spec, "path")?).trim_matches(['"', '`']);
            Some((
                field(spec, "name").map_or(path.rsplit('/').next()?, |name| unit.text(name)),
                path,
            ))
        });
        unit.imports = imports.collect();
        Some(unit)
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.source.file.text().get(node.byte_range()).unwrap_or("")
    }

    pub fn place(&self, node: Node) -> Place {
        self.source
            .file
            .span(node.start_byte(), node.end_byte())
            .into()
    }

    /// The package and the name in `alias.Name`, or in a bare `Name` of this package.
    pub fn qualified_name(&self, node: Node) -> Option<(&'a str, &'a str)> {
        match node.kind() {
            "identifier" | "type_identifier" => Some((&self.source.package, self.text(node))),
            "qualified_type" | "selector_expression" => {
                let (alias, name) = self.text(node).split_once('.')?;
                Some((*self.imports.get(alias)?, name.trim()))
            }
            _ => None,
        }
    }

    /// The value of a key in the body of a struct literal.
    pub fn keyed<'t>(&self, body: Node<'t>, key: &str) -> Option<Node<'t>> {
        children(body)
            .into_iter()
            .filter(|element| element.kind() == "keyed_element")
            .find_map(|element| match children(element)[..] {
                [name, value] if self.text(name) == key => Some(unwrapped(value)),
                _ => None,
            })
    }

    fn declares<'t>(&self, node: Node<'t>, name: &str) -> Option<Declaration<'t>> {
        let (names, values) = match node.kind() {
            "const_spec" | "var_spec" | "parameter_declaration" => (
                node.children_by_field_name("name", &mut node.walk())
                    .filter(Node::is_named)
                    .collect(),
                field(node, "value"),
            ),
            "short_var_declaration" | "assignment_statement" | "range_clause" => {
                (children(field(node, "left")?), field(node, "right"))
            }
            _ => return None,
        };
        let at = names
            .iter()
            .position(|declared| self.text(*declared) == name)?;
        let values = values
            .filter(|list| list.kind() == "expression_list")
            .map(children)
            .filter(|values| values.len() == names.len());
        Some(Declaration {
            type_node: field(node, "type"),
            value: values.map(|values| values[at]),
        })
    }

    /// Every place where the function around `usage` declares or assigns that name.
    pub fn local_declarations<'t>(&self, usage: Node<'t>) -> Vec<Declaration<'t>> {
        let function = ancestors(usage)
            .find(|node| matches!(node.kind(), "function_declaration" | "method_declaration"));
        function
            .into_iter()
            .flat_map(descendants)
            .filter_map(|node| self.declares(node, self.text(usage)))
            .collect()
    }

    pub fn global_declaration(&self, name: &str) -> Option<Declaration<'_>> {
        let groups = children(self.root())
            .into_iter()
            .filter(|node| matches!(node.kind(), "const_declaration" | "var_declaration"));
        let specs = groups.flat_map(children).flat_map(|node| {
            if node.kind() == "var_spec_list" {
                children(node)
            } else {
                vec![node]
            }
        });
        specs.into_iter().find_map(|spec| self.declares(spec, name))
    }

    /// The type of `&T{}` or `new(T)`, or of a variable that is declared once as such.
    pub fn type_of(&self, expression: Node) -> Option<(&'a str, &'a str)> {
        let direct = |node: Node| match node.kind() {
            "composite_literal" => self.qualified_name(field(node, "type")?),
            "call_expression" if self.text(field(node, "function")?) == "new" => {
                self.qualified_name(*children(field(node, "arguments")?).first()?)
            }
            _ => None,
        };
        let expression = unwrapped(expression);
        if expression.kind() != "identifier" {
            return direct(expression);
        }
        match self.local_declarations(expression)[..] {
            [
                Declaration {
                    type_node: Some(declared),
                    ..
                },
            ] => self.qualified_name(unwrapped(declared)),
            [
                Declaration {
                    value: Some(value), ..
                },
            ] => direct(unwrapped(value)),
            _ => None,
        }
    }
}
