//! Finds `PolicyRule` literals: the rules of the roles that an operator creates as it runs.

use tree_sitter::Node;

use super::Program;
use super::file::ParsedFile;
use super::syntax::{ancestors, children, descendants, field, unwrapped};
use super::values::Expression;
use crate::needs::{Creations, Literal, OwnedRule};

#[derive(PartialEq, Eq)]
enum RoleKind {
    Role,
    ClusterRole,
}

/// Adds the rules in one file to `found`, and counts those whose lists cannot be worked out.
pub fn collect<'a>(program: &Program<'a>, file: &ParsedFile<'a>, found: &mut Creations) {
    let bodies = descendants(file.root())
        .filter(|node| node.kind() == "composite_literal")
        .flat_map(|literal| rule_bodies(file, literal));
    for body in bodies {
        // `PolicyRule{}` is only a zero value.
        let Some(&first_field) = children(body).first() else {
            continue;
        };
        let Some(rule) = read_rule(program, file, body) else {
            found.unresolved_literals += 1;
            continue;
        };
        found.literals.push(Literal {
            rule,
            is_cluster: kind_of_role_around(file, body).map(|kind| kind == RoleKind::ClusterRole),
            place: file.place(first_field),
        });
    }
}

/// The `{...}` of each rule in `PolicyRule{...}` or `[]PolicyRule{{...}, {...}}`.
fn rule_bodies<'t>(file: &ParsedFile, literal: Node<'t>) -> Vec<Node<'t>> {
    let Some(literal_type) = field(literal, "type") else {
        return Vec::new();
    };
    let Some(body) = field(literal, "body") else {
        return Vec::new();
    };
    match field(literal_type, "element") {
        None if is_policy_rule(file, literal_type) => vec![body],
        // Elements that spell out their type are found as literals of their own.
        Some(element_type) if is_policy_rule(file, element_type) => children(body)
            .into_iter()
            .map(unwrapped)
            .filter(|element| element.kind() == "literal_value")
            .collect(),
        _ => Vec::new(),
    }
}

fn is_policy_rule(file: &ParsedFile, written_type: Node) -> bool {
    file.qualified_name(unwrapped(written_type))
        .is_some_and(|found| found.is_from_rbac() && found.name == "PolicyRule")
}

/// The rule in a literal's body, if all of it is known.
fn read_rule<'a>(program: &Program<'a>, file: &ParsedFile<'a>, body: Node) -> Option<OwnedRule> {
    let rule = OwnedRule {
        verbs: read_list(program, file, body, "Verbs")?,
        groups: read_list(program, file, body, "APIGroups")?,
        resources: read_list(program, file, body, "Resources")?,
        names: read_list(program, file, body, "ResourceNames")?,
        urls: read_list(program, file, body, "NonResourceURLs")?,
    };
    // A literal that grants nothing has a list left out, which later code must fill in.
    let grants_something = rule.view().requests().next().is_some();
    grants_something.then_some(rule)
}

/// One list of a rule. It is empty if it is left out, and `None` if it cannot be worked out.
fn read_list<'a>(
    program: &Program<'a>,
    file: &ParsedFile<'a>,
    body: Node,
    key: &str,
) -> Option<Vec<String>> {
    match file.value_in_body(body, key) {
        Some(node) => program.strings(Expression { file, node }),
        None => Some(Vec::new()),
    }
}

fn kind_of_role_around(file: &ParsedFile, rule_body: Node) -> Option<RoleKind> {
    ancestors(rule_body).find_map(|node| kind_of_role(file, node))
}

/// The kind of role that `node` builds, if it is a role's literal or `role.Rules = ...`.
fn kind_of_role(file: &ParsedFile, node: Node) -> Option<RoleKind> {
    let role = match node.kind() {
        "composite_literal" => node,
        "assignment_statement" => {
            let assigned = *children(field(node, "left")?).first()?;
            field(assigned, "operand")?
        }
        _ => return None,
    };
    let role_type = file.type_of(role)?;
    if !role_type.is_from_rbac() {
        return None;
    }
    match role_type.name {
        "Role" => Some(RoleKind::Role),
        "ClusterRole" => Some(RoleKind::ClusterRole),
        _ => None,
    }
}
