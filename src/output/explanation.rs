//! The output of `olmscan explain`.

use itertools::Itertools;

use crate::kube::{RBAC_GROUP, Subject};
use crate::needs::log::{Denial, Explanation, Kind};
use crate::operator::Operator;
use crate::rbac::suggest;
use crate::text::{counted, inert};
use crate::yaml::scalar;

pub fn json(found: &Explanation, target: Option<&Operator>) -> String {
    let mut document = serde_json::json!(found);
    document["version"] = 1.into();
    document["rbac"] = cure(found, target).into();
    format!("{document:#}\n")
}

pub fn text(found: &Explanation, target: Option<&Operator>) -> String {
    let mut lines = Vec::new();
    for (user, denials) in by(found.denials.iter(), |denial| &denial.user) {
        lines.push(format!("{user} may not:"));
        for denial in denials {
            let place = match (denial.kind, denial.namespace.as_str()) {
                (Kind::Escalation, _) => ", which it tried to grant".to_owned(),
                (_, "") => " at cluster scope".to_owned(),
                (_, namespace) => format!(" in the namespace {namespace}"),
            };
            let name = if denial.name.is_empty() {
                String::new()
            } else {
                format!(" `{}`", denial.name)
            };
            lines.push(format!(
                "  {} {}{name}{place}",
                denial.verb,
                denial.request().qualified_resource()
            ));
            lines.extend(denial.missing_roles.iter().map(|role| {
                format!("    cause: it is bound to the role `{role}`, which does not exist")
            }));
            lines.extend(
                denial
                    .cause
                    .iter()
                    .map(|cause| format!("    cause: {cause}")),
            );
            lines.extend(
                denial
                    .add_to
                    .iter()
                    .map(|home| format!("    add to: {home}")),
            );
        }
        lines.push(String::new());
    }
    for hint in &found.hints {
        lines.push(format!(
            "hint: {} `{}`: {}",
            hint.resource, hint.name, hint.message
        ));
        lines.extend([format!("  {}", hint.help), String::new()]);
    }
    if !found.denials.is_empty() {
        lines.push("This RBAC ends them:".to_owned());
        lines.extend(
            format!("\n{}\n\n", cure(found, target))
                .lines()
                .map(String::from),
        );
    }
    let granted = if found.granted > 0 {
        format!("; the target already grants {} more", found.granted)
    } else {
        String::new()
    };
    let truncated = if found.truncated {
        "; there were more than the limit, so not all are listed"
    } else {
        ""
    };
    lines.push(format!(
        "Found {}{granted}{truncated}.",
        counted(found.denials.len(), "denial")
    ));
    lines.iter().map(|line| inert(line) + "\n").collect()
}

fn by<'a, K: Ord>(
    denials: impl Iterator<Item = &'a Denial>,
    key: impl Fn(&'a Denial) -> K,
) -> impl Iterator<Item = (K, Vec<&'a Denial>)> {
    let mut groups = std::collections::BTreeMap::<K, Vec<_>>::new();
    denials.for_each(|denial| groups.entry(key(denial)).or_default().push(denial));
    groups.into_iter()
}

/// Additions to the target, or without one, whole roles and bindings.
fn cure(found: &Explanation, target: Option<&Operator>) -> String {
    let namespace = |denial: &Denial| {
        (!denial.is_cluster).then(|| {
            if denial.add_to.is_some() {
                String::new()
            } else {
                denial.namespace.clone()
            }
        })
    };
    let is_covered = |denial: &Denial| {
        !denial.is_cluster
            && found.denials.iter().any(|wide| {
                wide.is_cluster && wide.user == denial.user && wide.cure() == denial.cure()
            })
    };
    let groups = by(
        found.denials.iter().filter(|denial| !is_covered(denial)),
        |denial| (&denial.user, namespace(denial)),
    );
    let mut documents = groups.map(|((user, namespace), denials)| {
        let requests = denials.iter().map(|denial| denial.cure());
        match target
            .zip(Subject::account_of_user(user))
            .zip(denials[0].add_to.as_ref())
        {
            Some(((bundle, (_, account)), home)) => {
                format!(
                    "# in {home}\n{}",
                    suggest::addition(bundle, account, namespace.is_none(), requests)
                )
            }
            None => role_and_binding(
                user,
                namespace.as_deref(),
                &suggest::rules_yaml(&suggest::compact(requests), ""),
            ),
        }
    });
    documents.join("\n---\n")
}

fn role_and_binding(user: &str, namespace: Option<&str>, rules: &str) -> String {
    let (name, subject) = match Subject::account_of_user(user) {
        Some((home, name)) => (
            name,
            format!(
                "kind: ServiceAccount\n  name: {}\n  namespace: {}",
                scalar(name),
                scalar(home)
            ),
        ),
        None => (user, format!("kind: User\n  name: {}", scalar(user))),
    };
    let name = scalar(&format!("{name}-missing"));
    let kind = if namespace.is_some() {
        "Role"
    } else {
        "ClusterRole"
    };
    let metadata = format!(
        "metadata:\n  name: {name}{}",
        namespace
            .map(|name| format!("\n  namespace: {}", scalar(name)))
            .unwrap_or_default()
    );
    format!(
        "apiVersion: {RBAC_GROUP}/v1\nkind: {kind}\n{metadata}\nrules:\n{rules}\n---\n\
         apiVersion: {RBAC_GROUP}/v1\nkind: {kind}Binding\n{metadata}\n\
         roleRef:\n  apiGroup: {RBAC_GROUP}\n  kind: {kind}\n  name: {name}\nsubjects:\n- {subject}"
    )
}
