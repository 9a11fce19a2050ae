//! The effective permissions that one release has and another lacks.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use crate::olm::{Bundle, Mode};
use crate::platform::resources;
use crate::rbac::{Request, Scope, Setup};

#[derive(Serialize)]
pub struct Permission {
    pub account: String,
    /// `cluster`, `install namespace`, `target namespaces` or a namespace's name.
    pub scope: String,
    pub group: String,
    pub resource: String,
    pub name: String,
    pub verbs: Vec<String>,
    pub modes: Vec<Mode>,
    pub sensitive: bool,
}

fn is_sensitive(request: &Request) -> bool {
    request.group.is_empty() && resources::without_subresource(request.resource) == "secrets"
        || ["escalate", "bind", "impersonate"].contains(&request.verb)
        || [request.group, request.resource, request.verb].contains(&"*")
}

/// The sensitive ones come first. A mode that `other` lacks is compared with all that it has.
pub fn beyond<'a>(bundle: &'a Bundle<'a>, other: &'a Bundle<'a>) -> Vec<Permission> {
    let (ours, theirs) = (Setup::each(bundle), Setup::each(other));
    let mut modes_of: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (setup, access) in ours
        .iter()
        .flat_map(|setup| setup.accounts.iter().map(move |access| (setup, access)))
    {
        let is_operator = bundle
            .operator()
            .is_some_and(|operator| operator.account() == access.account);
        let renamed = other
            .operator()
            .filter(|_| is_operator)
            .map_or(access.account, |operator| operator.account());
        let same_mode = theirs
            .iter()
            .find(|theirs| theirs.install.mode == setup.install.mode);
        let held = same_mode
            .map_or(&theirs[..], std::slice::from_ref)
            .iter()
            .filter_map(|setup| setup.access(renamed))
            .collect_vec();
        for grant in access.authored() {
            // In a namespace, a grant adds nothing for a resource that has none, or that is gained across the cluster too.
            let is_gained_widely = |request: &Request| {
                access.allows(request, Scope::Cluster)
                    && !held.iter().any(|held| held.allows(request, Scope::Cluster))
            };
            let is_idle = |request: &Request| {
                grant.scope != Scope::Cluster
                    && (bundle.is_cluster_scoped(request.group, request.resource)
                        || is_gained_widely(request))
            };
            let is_home = grant.scope == Scope::Namespace(access.home);
            let is_held = |request: &Request| {
                held.iter().any(|held| {
                    held.allows(
                        request,
                        if is_home {
                            Scope::Namespace(held.home)
                        } else {
                            grant.scope
                        },
                    )
                })
            };
            let scope = match grant.scope.namespace() {
                None => "cluster",
                Some(_) if is_home => "install namespace",
                Some(name) if setup.install.targets.contains(&name) => "target namespaces",
                Some(name) => name,
            };
            for request in grant
                .rule
                .requests()
                .filter(|request| !is_held(request) && !is_idle(request))
            {
                modes_of
                    .entry((access.account, scope, request))
                    .or_default()
                    .extend(setup.install.mode);
            }
        }
    }
    let mut verbs_of: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((account, scope, request), modes) in modes_of {
        verbs_of
            .entry((
                account,
                scope,
                Request {
                    verb: "",
                    ..request
                },
                modes,
            ))
            .or_default()
            .push(request);
    }
    let permissions = verbs_of
        .into_iter()
        .map(|((account, scope, shared, modes), requests)| Permission {
            account: account.into(),
            scope: scope.into(),
            group: shared.group.into(),
            resource: shared.resource.into(),
            name: shared.name.into(),
            verbs: requests.iter().map(|request| request.verb.into()).collect(),
            modes: modes.into_iter().collect(),
            sensitive: requests.iter().any(is_sensitive),
        });
    permissions
        .sorted_by_key(|permission| !permission.sensitive)
        .collect()
}
