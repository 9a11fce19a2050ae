//! Finds where one file declares a name, and with which type or value.

use tree_sitter::Node;

use super::file::{ParsedFile, QualifiedName};
use super::syntax::{ancestors, arguments, children, descendants, field, unwrapped};

/// What a declaration or an assignment says of one name.
#[derive(Clone, Copy)]
pub struct Declaration<'t> {
    /// The `T` in `var name T`.
    pub written_type: Option<Node<'t>>,
    /// The `x` in `name := x`.
    pub value: Option<Node<'t>>,
}

impl<'a> ParsedFile<'a> {
    /// Every place where the function around `usage` declares or assigns that name.
    ///
    /// Scopes and the order of statements are ignored, so only a single result is certain.
    pub fn local_declarations<'t>(&self, usage: Node<'t>) -> Vec<Declaration<'t>> {
        let Some(function) = ancestors(usage).find(is_function) else {
            return Vec::new();
        };
        let name = self.text(usage);
        descendants(function)
            .filter_map(|node| self.declaration_in(node, name))
            .collect()
    }

    /// The constant or variable of this name at the top level of the file.
    pub fn global_declaration(&self, name: &str) -> Option<Declaration<'_>> {
        children(self.root())
            .into_iter()
            .filter(|node| matches!(node.kind(), "const_declaration" | "var_declaration"))
            .flat_map(specs_of)
            .find_map(|spec| self.declaration_in(spec, name))
    }

    /// The type of `&T{}` or `new(T)`, or of a local variable that is declared once as such.
    pub fn type_of(&self, expression: Node) -> Option<QualifiedName<'a>> {
        let expression = unwrapped(expression);
        if expression.kind() != "identifier" {
            return self.constructed_type(expression);
        }
        let [declaration] = self.local_declarations(expression)[..] else {
            return None;
        };
        match declaration.written_type {
            Some(written_type) => self.qualified_name(unwrapped(written_type)),
            None => self.constructed_type(unwrapped(declaration.value?)),
        }
    }

    /// The `T` in `T{}` or `new(T)`.
    fn constructed_type(&self, expression: Node) -> Option<QualifiedName<'a>> {
        match expression.kind() {
            "composite_literal" => self.qualified_name(field(expression, "type")?),
            "call_expression" if self.field_text(expression, "function") == Some("new") => {
                self.qualified_name(*arguments(expression).first()?)
            }
            _ => None,
        }
    }

    /// What `node` says of `name`, if it declares or assigns it.
    fn declaration_in<'t>(&self, node: Node<'t>, name: &str) -> Option<Declaration<'t>> {
        let sides = Sides::of(node)?;
        let position = sides
            .names
            .iter()
            .position(|&declared| self.text(declared) == name)?;
        Some(Declaration {
            written_type: field(node, "type"),
            value: sides.value_at(position),
        })
    }
}

/// The two sides of `a, b = x, y`.
struct Sides<'t> {
    names: Vec<Node<'t>>,
    values: Option<Node<'t>>,
}

impl<'t> Sides<'t> {
    fn of(node: Node<'t>) -> Option<Self> {
        match node.kind() {
            "const_spec" | "var_spec" | "parameter_declaration" => Some(Self {
                names: node
                    .children_by_field_name("name", &mut node.walk())
                    .filter(Node::is_named)
                    .collect(),
                values: field(node, "value"),
            }),
            "short_var_declaration" | "assignment_statement" | "range_clause" => Some(Self {
                names: children(field(node, "left")?),
                values: field(node, "right"),
            }),
            _ => None,
        }
    }

    /// In `a, b := f()` and `a := range list`, no expression is the value of one name.
    fn value_at(&self, position: usize) -> Option<Node<'t>> {
        let list = self.values?;
        if list.kind() != "expression_list" {
            return None;
        }
        let values = children(list);
        if values.len() != self.names.len() {
            return None;
        }
        Some(values[position])
    }
}

fn is_function(node: &Node) -> bool {
    matches!(node.kind(), "function_declaration" | "method_declaration")
}

/// The `name = value` parts of a `const` or `var` declaration.
fn specs_of(declaration: Node<'_>) -> Vec<Node<'_>> {
    let mut specs = Vec::new();
    for child in children(declaration) {
        // The grammar has a node for the parentheses of `var ( )`, but none for `const ( )`.
        if child.kind() == "var_spec_list" {
            specs.extend(children(child));
        } else {
            specs.push(child);
        }
    }
    specs
}
