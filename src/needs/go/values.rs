//! Works out the strings that expressions stand for, where the source leaves no doubt.

use tree_sitter::Node;

use super::Program;
use super::syntax::{Unit, children, field, unwrapped};

/// Bounds the work on constants that refer to each other.
const MOST_STEPS: u8 = 8;

pub const RBAC_PACKAGE: &str = "k8s.io/api/rbac/";

impl<'a> Program<'a> {
    pub fn string(&self, unit: &Unit<'a>, node: Node) -> Option<String> {
        self.string_within(unit, node, MOST_STEPS)
    }

    fn string_within(&self, unit: &Unit<'a>, node: Node, steps: u8) -> Option<String> {
        let (node, steps) = (unwrapped(node), steps.checked_sub(1)?);
        match node.kind() {
            "interpreted_string_literal" => serde_json::from_str(unit.text(node)).ok(),
            "raw_string_literal" => Some(unit.text(node).trim_matches('`').to_owned()),
            "binary_expression" => Some(
                self.string_within(unit, field(node, "left")?, steps)?
                    + &self.string_within(unit, field(node, "right")?, steps)?,
            ),
            _ => match self.definition(unit, node) {
                Some((unit, value)) => self.string_within(unit, value, steps),
                None => self.known_constant(unit, node, steps),
            },
        }
    }

    fn known_constant(&self, unit: &Unit<'a>, node: Node, steps: u8) -> Option<String> {
        if let Some((owner, value)) =
            field(node, "operand").and_then(|operand| self.definition(unit, operand))
        {
            let member = owner.keyed(
                field(unwrapped(value), "body")?,
                unit.text(field(node, "field")?),
            )?;
            return self.string_within(owner, member, steps);
        }
        match unit.qualified_name(node)? {
            (package, "VerbAll" | "APIGroupAll" | "ResourceAll" | "NonResourceAll")
                if package.starts_with(RBAC_PACKAGE) =>
            {
                Some("*".into())
            }
            (package, "GroupName" | "GroupVersion.Group" | "SchemeGroupVersion.Group") => {
                super::types::known_group(package).map(String::from)
            }
            _ => None,
        }
    }

    pub fn strings(&self, unit: &Unit<'a>, node: Node) -> Option<Vec<String>> {
        let (unit, list) = self.definition(unit, node).unwrap_or((unit, node));
        if list.kind() == "nil" {
            return Some(Vec::new());
        }
        let body = field(list, "body").filter(|_| list.kind() == "composite_literal")?;
        children(body)
            .into_iter()
            .map(|element| self.string(unit, element))
            .collect()
    }

    /// The one value that a name is given.
    fn definition<'s>(
        &'s self,
        unit: &'s Unit<'a>,
        usage: Node<'s>,
    ) -> Option<(&'s Unit<'a>, Node<'s>)> {
        let (package, name) = unit.qualified_name(usage)?;
        let local = if usage.kind() == "identifier" {
            unit.local_declarations(usage)
        } else {
            Vec::new()
        };
        match local[..] {
            [] => self
                .in_package(package, name)
                .find_map(|unit| Some((unit, unit.global_declaration(name)?.value?))),
            [only] => Some((unit, only.value?)),
            _ => None,
        }
    }
}
