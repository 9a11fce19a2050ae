//! Needs that are written as Roles and ClusterRoles.

use anyhow::{Result, bail};

use super::{Evidence, Need, Reach};
use crate::kube::{Object, Role};
use crate::rbac::invalid;
use crate::text::closest;
use crate::yaml::{File, Kind, Node};

const RULE_FIELDS: [&str; 5] = [
    "verbs",
    "apiGroups",
    "resources",
    "resourceNames",
    "nonResourceURLs",
];

pub fn roles_in(files: &[File]) -> Vec<Role<'_>> {
    Object::all_in(files)
        .into_iter()
        .filter_map(Role::read)
        .collect()
}

pub fn needs_in(files: &[File]) -> Vec<Need> {
    let mut needs = Vec::new();
    for role in roles_in(files) {
        // controller-gen writes a ClusterRole for all that follows the operator's watch scope.
        let reach = if role.is_cluster {
            Reach::Watched
        } else {
            Reach::Namespace(role.object.namespace().text().to_owned())
        };
        for rule in &role.rules {
            needs.push(Need {
                rule: rule.into(),
                evidence: Evidence::Role,
                reach: reach.clone(),
                place: rule.node.unwrap_or(role.object.node).span().into(),
            });
        }
    }
    needs
}

/// A malformed rule would give no need, and so pass whatever the install grants.
pub fn ensure_well_formed(files: &[File]) -> Result<()> {
    for role in roles_in(files) {
        ensure_lists(&role)?;
        for rule in &role.rules {
            // A Role that names URLs is refused by a cluster, but what it needs is clear.
            if let Some(invalid) = invalid::of_rule(rule, true) {
                bail!(
                    "{}: {}; {}",
                    place(invalid.node),
                    invalid.problem,
                    invalid.cure
                );
            }
        }
    }
    Ok(())
}

/// Checks that the rules and their fields are lists, and that no field is misspelt.
pub fn ensure_lists(role: &Role) -> Result<()> {
    let rules = role.object.node.get("rules");
    if !rules.exists()
        && let Some((key, value)) = role
            .object
            .node
            .entries()
            .find(|(key, _)| *key != "rules" && closest(key, ["rules"]).is_some())
    {
        bail!(
            "{}: a role has no field `{key}`; did you mean `rules`?",
            place(value)
        );
    }
    ensure_list("rules", rules)?;
    for (key, value) in rules.items().flat_map(Node::entries) {
        if RULE_FIELDS
            .iter()
            .any(|field| field.eq_ignore_ascii_case(key))
        {
            ensure_list(key, value)?;
        } else if let Some(meant) = closest(key, RULE_FIELDS) {
            bail!(
                "{}: a rule has no field `{key}`; did you mean `{meant}`?",
                place(value)
            );
        }
    }
    Ok(())
}

fn ensure_list(name: &str, node: Node) -> Result<()> {
    if node.exists() && node.kind() != Kind::List {
        bail!(
            "{}: `{name}` must be a list, and is {}",
            place(node),
            node.kind().describe()
        );
    }
    Ok(())
}

fn place(node: Node) -> String {
    format!("{}:{}", node.file.path, node.span().position().line)
}
