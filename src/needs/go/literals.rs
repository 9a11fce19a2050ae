//! Finds `PolicyRule` literals.

use tree_sitter::Node;

use super::Program;
use super::syntax::{Unit, ancestors, children, descendants, field, unwrapped};
use super::values::RBAC_PACKAGE;
use crate::needs::{Creations, Literal, OwnedRule};

pub fn collect<'a>(program: &Program<'a>, unit: &Unit<'a>, found: &mut Creations) {
    let is_rule =
        |node: Node| rbac_name(unit.qualified_name(unwrapped(node))) == Some("PolicyRule");
    for literal in descendants(unit.root()).filter(|node| node.kind() == "composite_literal") {
        let Some((declared, body)) = field(literal, "type").zip(field(literal, "body")) else {
            continue;
        };
        let bodies = match field(declared, "element") {
            // Elements that spell out their type are found as literals of their own.
            Some(element) if is_rule(element) => children(body)
                .into_iter()
                .map(unwrapped)
                .filter(|node| node.kind() == "literal_value")
                .collect(),
            None if is_rule(declared) => vec![body],
            _ => continue,
        };
        for body in bodies
            .into_iter()
            .filter(|body| !children(*body).is_empty())
        {
            match rule(program, unit, body) {
                Some(rule) => found.literals.push(Literal {
                    rule,
                    is_cluster: is_for_cluster_role(unit, body),
                    place: unit.place(children(body)[0]),
                }),
                None => found.unresolved_literals += 1,
            }
        }
    }
}

fn rbac_name<'a>(qualified: Option<(&str, &'a str)>) -> Option<&'a str> {
    qualified
        .filter(|(package, _)| package.starts_with(RBAC_PACKAGE))
        .map(|(_, name)| name)
}

fn rule<'a>(program: &Program<'a>, unit: &Unit<'a>, body: Node) -> Option<OwnedRule> {
    let list = |key| {
        unit.keyed(body, key)
            .map_or(Some(Vec::new()), |value| program.strings(unit, value))
    };
    let rule = OwnedRule {
        verbs: list("Verbs")?,
        groups: list("APIGroups")?,
        resources: list("Resources")?,
        names: list("ResourceNames")?,
        urls: list("NonResourceURLs")?,
    };
    // A literal with a list left out is filled in later.
    let is_whole = rule.view().requests().next().is_some();
    is_whole.then_some(rule)
}

/// From the role literal around the rule, or from the variable in `role.Rules = ...`.
fn is_for_cluster_role(unit: &Unit, body: Node) -> Option<bool> {
    ancestors(body).find_map(|node| {
        let role = match node.kind() {
            "composite_literal" => node,
            "assignment_statement" => field(*children(field(node, "left")?).first()?, "operand")?,
            _ => return None,
        };
        match rbac_name(unit.type_of(role))? {
            "Role" => Some(false),
            "ClusterRole" => Some(true),
            _ => None,
        }
    })
}
