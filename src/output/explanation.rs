//! The output of `olmscan explain`.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use crate::kube::{RBAC_GROUP, Subject};
use crate::limits;
use crate::needs::log::{Denial, Explanation, Hint, Kind};
use crate::operator::Operator;
use crate::rbac::suggest;
use crate::text::{counted, inert};
use crate::yaml::scalar;

pub fn json(found: &Explanation, target: Option<&Operator>) -> String {
    let mut document = serde_json::json!(found);
    document["version"] = 1.into();
    document["rbac"] = missing_rbac(&found.denials, target).into();
    crate::text::json::to_string_pretty(&document) + "\n"
}

pub fn text(found: &Explanation, target: Option<&Operator>) -> String {
    let mut lines = Vec::new();
    for (user, denials) in by_user(&found.denials) {
        lines.push(format!("{user} may not:"));
        lines.extend(denials.into_iter().flat_map(denial_lines));
        lines.push(String::new());
    }
    for hint in &found.hints {
        lines.push(hint_heading(hint));
        lines.push(format!("  {}", hint.help));
        lines.push(String::new());
    }
    if !found.denials.is_empty() {
        let rbac = missing_rbac(&found.denials, target);
        lines.push("This RBAC grants what was denied:".to_owned());
        lines.push(String::new());
        lines.extend(rbac.lines().map(String::from));
        lines.push(String::new());
    }
    lines.push(summary(found));
    lines.iter().map(|line| printable(line)).collect()
}

/// A line as it is printed. Whoever can write to a log chooses the names in it.
fn printable(line: &str) -> String {
    let mut line = inert(line);
    // GitHub Actions obeys a line that starts with `::`, even after white space.
    let content = line.trim_start();
    if content.starts_with("::") {
        line.insert(line.len() - content.len(), '\\');
    }
    line + "\n"
}

fn by_user(denials: &[Denial]) -> BTreeMap<&str, Vec<&Denial>> {
    let mut groups: BTreeMap<&str, Vec<&Denial>> = BTreeMap::new();
    for denial in denials {
        groups.entry(&denial.user).or_default().push(denial);
    }
    groups
}

fn denial_lines(denial: &Denial) -> Vec<String> {
    let resource = with_name(&denial.request().qualified_resource(), &denial.name);
    let circumstance = match denial.kind {
        Kind::Escalation => ", which it tried to grant".to_owned(),
        Kind::Access if denial.namespace.is_empty() => " at cluster scope".to_owned(),
        Kind::Access => format!(" in the namespace {}", denial.namespace),
    };
    let mut lines = vec![format!("  {} {resource}{circumstance}", denial.verb)];
    if denial.is_of_informer {
        lines.push("    an informer asked, and will watch next".to_owned());
    }
    for role in &denial.missing_roles {
        lines.push(format!(
            "    cause: the user is bound to the role `{role}`, which does not exist"
        ));
    }
    if let Some(cause) = &denial.cause {
        lines.push(format!("    cause: {cause}"));
    }
    if let Some(place) = &denial.add_to {
        lines.push(format!("    add the rule to: {place}"));
    }
    lines
}

fn with_name(resource: &str, name: &str) -> String {
    if name.is_empty() {
        return resource.to_owned();
    }
    format!("{resource} `{name}`")
}

fn hint_heading(hint: &Hint) -> String {
    if hint.resource.is_empty() {
        return format!("hint: {}", hint.message);
    }
    let object = with_name(&hint.resource, &hint.name);
    format!("hint: {object}: {}", hint.message)
}

fn summary(found: &Explanation) -> String {
    let mut sentences = vec![format!("Found {}.", counted(found.denials.len(), "denial"))];
    if !found.hints.is_empty() {
        sentences.push(format!("Gave {}.", counted(found.hints.len(), "hint")));
    }
    if found.granted > 0 {
        let granted = counted(found.granted, "other denial");
        sentences.push(format!(
            "Left out {granted} whose permission the target already grants."
        ));
    }
    if found.truncated {
        sentences.push(format!(
            "The log has more than {} distinct denials, so not all are listed.",
            limits::DENIALS
        ));
    }
    sentences.join(" ")
}

/// Where a permission must be granted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GrantScope<'a> {
    Cluster,
    /// Wherever the target's namespaced rules apply. It has one place for all of them.
    TargetNamespaces,
    Namespace(&'a str),
}

/// The user and the scope that one role is needed for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Grantee<'a> {
    user: &'a str,
    scope: GrantScope<'a>,
}

impl<'a> Grantee<'a> {
    fn of(denial: &'a Denial) -> Self {
        let scope = if denial.is_cluster {
            GrantScope::Cluster
        } else if denial.add_to.is_some() {
            GrantScope::TargetNamespaces
        } else {
            GrantScope::Namespace(&denial.namespace)
        };
        Self {
            user: &denial.user,
            scope,
        }
    }
}

/// YAML documents that grant what was denied: additions to the target where it has the account,
/// and otherwise whole roles and bindings.
fn missing_rbac(denials: &[Denial], target: Option<&Operator>) -> String {
    by_grantee(denials)
        .into_iter()
        .map(|(grantee, denials)| {
            target
                .and_then(|target| addition_to_target(target, grantee, &denials))
                .unwrap_or_else(|| role_and_binding(grantee, &denials))
        })
        .join("\n---\n")
}

/// A denial in a namespace is left out if the same permission will be granted across the cluster.
fn by_grantee(denials: &[Denial]) -> BTreeMap<Grantee<'_>, Vec<&Denial>> {
    let cluster_wide: HashSet<_> = denials
        .iter()
        .filter(|denial| denial.is_cluster)
        .map(|denial| (&denial.user, denial.permission_to_grant()))
        .collect();
    let mut groups: BTreeMap<Grantee, Vec<&Denial>> = BTreeMap::new();
    for denial in denials {
        let grant = (&denial.user, denial.permission_to_grant());
        if denial.is_cluster || !cluster_wide.contains(&grant) {
            groups.entry(Grantee::of(denial)).or_default().push(denial);
        }
    }
    groups
}

/// Gives `None` if the user is none of the target's accounts.
fn addition_to_target(target: &Operator, grantee: Grantee, denials: &[&Denial]) -> Option<String> {
    let (_namespace, account) = Subject::account_of_user(grantee.user)?;
    let place = denials.first()?.add_to.as_ref()?;
    let is_cluster = grantee.scope == GrantScope::Cluster;
    let permissions = denials
        .iter()
        .flat_map(|denial| denial.permissions_to_grant());
    let addition = suggest::addition(target, account, is_cluster, permissions);
    Some(format!("# in {place}\n{addition}"))
}

fn role_and_binding(grantee: Grantee, denials: &[&Denial]) -> String {
    let permissions = denials
        .iter()
        .flat_map(|denial| denial.permissions_to_grant());
    let rules = suggest::rules_yaml(&suggest::compact(permissions), "");
    let subject = subject_yaml(grantee.user);
    let name = scalar(&role_name(grantee.user));

    let kind = match grantee.scope {
        GrantScope::Cluster => "ClusterRole",
        GrantScope::TargetNamespaces | GrantScope::Namespace(_) => "Role",
    };
    let mut metadata = format!("metadata:\n  name: {name}");
    if let GrantScope::Namespace(namespace) = grantee.scope {
        metadata += &format!("\n  namespace: {}", scalar(namespace));
    }
    format!(
        "\
apiVersion: {RBAC_GROUP}/v1
kind: {kind}
{metadata}
rules:
{rules}
---
apiVersion: {RBAC_GROUP}/v1
kind: {kind}Binding
{metadata}
roleRef:
  apiGroup: {RBAC_GROUP}
  kind: {kind}
  name: {name}
subjects:
{subject}"
    )
}

fn role_name(user: &str) -> String {
    match Subject::account_of_user(user) {
        Some((_namespace, account)) => format!("{account}-missing"),
        None => format!("{user}-missing"),
    }
}

/// The user as an item of a binding's `subjects`.
fn subject_yaml(user: &str) -> String {
    match Subject::account_of_user(user) {
        Some((namespace, account)) => format!(
            "- kind: ServiceAccount\n  name: {}\n  namespace: {}",
            scalar(account),
            scalar(namespace)
        ),
        None => format!("- kind: User\n  name: {}", scalar(user)),
    }
}
