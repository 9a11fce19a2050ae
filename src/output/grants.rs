//! The output of `olmscan can-i`.

use itertools::Itertools;

use crate::platform::resources;
use crate::rbac::{Access, Answer, Grant, Install, Request, Scope};
use crate::text::{inert, table};

/// Why one install gives the answer that it does.
pub fn reason(install: &Install, access: &Access, request: &Request, answer: Answer) -> String {
    let reason = match answer {
        Answer::Allowed(grant) => format!("allowed by {}{}", grant.origin, place(grant)),
        Answer::Unknown(role) => format!("no known rule allows it, but {role}"),
        Answer::Denied => match access.ask_anywhere(request) {
            Answer::Allowed(_) => "granted only in another namespace".to_owned(),
            Answer::Denied | Answer::Unknown(_) => {
                format!("no rule of `{}` allows it", access.account)
            }
        },
    };
    match install.mode {
        Some(mode) => format!("{mode}: {reason}"),
        None => reason,
    }
}

fn place(grant: &Grant) -> String {
    match grant.rule.node {
        Some(node) => format!(" at {}:{}", node.file.path, node.span().position().line),
        None => String::new(),
    }
}

/// A table of an account's grants; with `within`, of those that hold there.
pub fn list(install: &Install, access: &Access, within: Option<Scope>) -> String {
    let mut rows = vec![["SCOPE", "RESOURCE", "NAMES", "VERBS", "FROM"].map(String::from)];
    for grant in access
        .grants
        .iter()
        .filter(|grant| grant.scope.reaches(within))
    {
        let rule = &grant.rule;
        let resources = rule
            .group_resources()
            .map(|(group, resource)| resources::qualified(group, resource));
        for resource in resources.chain(rule.urls.iter().map(|url| url.to_string())) {
            rows.push([
                scope_name(grant.scope),
                resource,
                rule.names.join(","),
                rule.verbs.join(","),
                grant.origin.to_string(),
            ]);
        }
    }
    for role in access
        .unknown_roles
        .iter()
        .filter(|role| role.scope.reaches(within))
    {
        rows.push([
            scope_name(role.scope),
            "(unknown)".to_owned(),
            String::new(),
            "(unknown)".to_owned(),
            format!("the cluster's role `{}`", role.name),
        ]);
    }
    let mode = install
        .mode
        .map(|mode| format!(" in {mode}"))
        .unwrap_or_default();
    let rows = rows.into_iter().unique().collect_vec();
    format!("Account {}{mode}\n{}", inert(access.account), table(&rows))
}

fn scope_name(scope: Scope) -> String {
    scope.namespace().unwrap_or("(cluster)").to_owned()
}
