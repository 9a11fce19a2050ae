//! Works out the strings that expressions stand for, where the source leaves no doubt.

use tree_sitter::Node;

use super::file::{ParsedFile, QualifiedName};
use super::syntax::{children, field, unwrapped};
use super::{Program, types};

/// How many names and `+` signs deep a value is followed. The number is arbitrary: it ends
/// constants that refer to each other, and bounds the work on those that double at each step.
const MOST_STEPS: u8 = 8;

/// A node, with the file whose text and imports give it its meaning.
#[derive(Clone, Copy)]
pub struct Expression<'t, 'a> {
    pub file: &'t ParsedFile<'a>,
    pub node: Node<'t>,
}

impl<'t> Expression<'t, '_> {
    /// Another node of the same file.
    fn with_node(self, node: Node<'t>) -> Self {
        Self { node, ..self }
    }

    fn field(self, name: &str) -> Option<Self> {
        field(self.node, name).map(|node| self.with_node(node))
    }

    fn text(self) -> &'t str {
        self.file.text(self.node)
    }

    /// The value of a key, if this is a struct literal that has it.
    pub fn member(self, key: &str) -> Option<Self> {
        let value = self.file.value_in_literal(self.node, key)?;
        Some(self.with_node(value))
    }
}

impl<'a> Program<'a> {
    /// The value of a string expression.
    pub fn string(&self, expression: Expression<'_, 'a>) -> Option<String> {
        self.string_within(expression, MOST_STEPS)
    }

    /// The value of a `[]string` literal, or of a name for one. Every element must be known.
    pub fn strings(&self, expression: Expression<'_, 'a>) -> Option<Vec<String>> {
        let list = self.definition(expression).unwrap_or(expression);
        match list.node.kind() {
            "nil" => Some(Vec::new()),
            "composite_literal" => children(field(list.node, "body")?)
                .into_iter()
                .map(|element| self.string(list.with_node(element)))
                .collect(),
            _ => None,
        }
    }

    /// The value of a constant or variable at the top level of a package.
    pub fn global_value(&self, global: QualifiedName) -> Option<Expression<'_, 'a>> {
        self.package_files_mentioning(global.package, global.name)
            .find_map(|file| {
                let node = file.global_declaration(global.name)?.value?;
                Some(Expression { file, node })
            })
    }

    fn string_within(&self, expression: Expression<'_, 'a>, steps: u8) -> Option<String> {
        let steps_left = steps.checked_sub(1)?;
        let expression = expression.with_node(unwrapped(expression.node));
        match expression.node.kind() {
            // JSON has Go's common escapes. A string with one of the others stays unknown.
            "interpreted_string_literal" => serde_json::from_str(expression.text()).ok(),
            "raw_string_literal" => Some(expression.text().trim_matches('`').to_owned()),
            // The only operator that makes a string is `+`.
            "binary_expression" => {
                let left = self.string_within(expression.field("left")?, steps_left)?;
                let right = self.string_within(expression.field("right")?, steps_left)?;
                Some(left + &right)
            }
            _ => self.named_string(expression, steps_left),
        }
    }

    /// The value of `Name`, `package.Name` or `variable.Field`.
    fn named_string(&self, usage: Expression<'_, 'a>, steps: u8) -> Option<String> {
        if let Some(value) = self.definition(usage) {
            return self.string_within(value, steps);
        }
        if let Some(variable) = usage.field("operand")
            && let Some(literal) = self.definition(variable)
        {
            let member = literal.member(usage.field("field")?.text())?;
            return self.string_within(member, steps);
        }
        let constant = usage.file.qualified_name(usage.node)?;
        well_known_constant(constant).map(String::from)
    }

    /// The value that a name is given, if it is given exactly one.
    fn definition<'t>(&'t self, usage: Expression<'t, 'a>) -> Option<Expression<'t, 'a>> {
        let name = usage.file.qualified_name(usage.node)?;
        if usage.node.kind() != "identifier" {
            return self.global_value(name);
        }
        match usage.file.local_declarations(usage.node)[..] {
            [] => self.global_value(name),
            [only] => Some(usage.with_node(only.value?)),
            _ => None,
        }
    }
}

/// The value of a constant from an API package whose source is not at hand.
fn well_known_constant(constant: QualifiedName) -> Option<&'static str> {
    match constant.name {
        "VerbAll" | "APIGroupAll" | "ResourceAll" | "NonResourceAll" if constant.is_from_rbac() => {
            Some("*")
        }
        "GroupName" | "GroupVersion.Group" | "SchemeGroupVersion.Group" => {
            types::known_group(constant.package)
        }
        _ => None,
    }
}
