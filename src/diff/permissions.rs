//! The effective permissions that one release has and another lacks.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use crate::olm::Mode;
use crate::operator::Operator;
use crate::platform::{Platform, resources};
use crate::rbac::{Access, Answer, Request, Scope, Setup};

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
    /// The other release binds the account to a role whose rules are not known, and which may hold
    /// this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub uncertain: bool,
}

fn is_sensitive(request: &Request) -> bool {
    request.group.is_empty() && resources::without_subresource(request.resource) == "secrets"
        || ["escalate", "bind", "impersonate"].contains(&request.verb)
        || [request.group, request.resource, request.verb].contains(&"*")
}

/// One account's permission in one place. The fields' order is that of the output.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Holding<'a> {
    account: &'a str,
    place: &'a str,
    request: Request<'a>,
    is_uncertain: bool,
}

/// What `operator` holds and `other` does not, with the sensitive ones first.
pub fn beyond<'a>(
    operator: &'a Operator<'a>,
    other: &'a Operator<'a>,
    platform: Platform,
) -> Vec<Permission> {
    let theirs = Setup::each(other, platform);
    let mut modes_of: BTreeMap<Holding, BTreeSet<Mode>> = BTreeMap::new();
    for setup in Setup::each(operator, platform) {
        for access in &setup.accounts {
            let account = counterpart(access.account, operator, other);
            let held = accesses_like(&setup, account, &theirs);
            for holding in surplus(operator, &setup, access, &held) {
                modes_of
                    .entry(holding)
                    .or_default()
                    .extend(setup.install.mode);
            }
        }
    }
    let mut requests_of: BTreeMap<_, Vec<Request>> = BTreeMap::new();
    for (holding, modes) in modes_of {
        let any_verb = Holding {
            request: Request {
                verb: "",
                ..holding.request
            },
            ..holding
        };
        requests_of
            .entry((any_verb, modes))
            .or_default()
            .push(holding.request);
    }
    let permissions = requests_of
        .into_iter()
        .map(|((holding, modes), requests)| Permission {
            account: holding.account.into(),
            scope: holding.place.into(),
            group: holding.request.group.into(),
            resource: holding.request.resource.into(),
            name: holding.request.name.into(),
            verbs: requests.iter().map(|request| request.verb.into()).collect(),
            modes: modes.into_iter().collect(),
            sensitive: requests.iter().any(is_sensitive),
            uncertain: holding.is_uncertain,
        });
    permissions
        .sorted_by_key(|permission| !permission.sensitive)
        .collect()
}

/// The operator's own account may have been renamed between the releases.
fn counterpart<'a>(account: &'a str, operator: &Operator<'a>, other: &Operator<'a>) -> &'a str {
    match (operator.main_workload(), other.main_workload()) {
        (Some(ours), Some(theirs)) if ours.account() == account => theirs.account(),
        _ => account,
    }
}

/// A mode that the other release lacks is compared with all that it has.
fn accesses_like<'s, 'a>(
    setup: &Setup,
    account: &str,
    theirs: &'s [Setup<'a>],
) -> Vec<&'s Access<'a>> {
    let same_mode = theirs
        .iter()
        .find(|other| other.install.mode == setup.install.mode);
    let compared = same_mode.map_or(theirs, std::slice::from_ref);
    compared
        .iter()
        .filter_map(|other| other.access(account))
        .collect()
}

fn surplus<'a>(
    operator: &Operator,
    setup: &Setup<'a>,
    access: &Access<'a>,
    held: &[&Access],
) -> Vec<Holding<'a>> {
    let mut surplus = Vec::new();
    for grant in access.authored() {
        let is_home = grant.scope == access.home_scope();
        let place = match grant.scope {
            Scope::Cluster => "cluster",
            Scope::Namespace(_) if is_home => "install namespace",
            Scope::Namespace(name) if setup.install.targets.contains(&name) => "target namespaces",
            Scope::Namespace(name) => name,
        };
        for request in grant.rule.requests() {
            // In a namespace, a grant adds nothing for a resource that has none, or that is gained
            // across the cluster too.
            if grant.scope != Scope::Cluster
                && (operator.is_cluster_scoped(request.group, request.resource)
                    || is_gained_widely(&request, access, held))
            {
                continue;
            }
            let answers = held.iter().map(|other| {
                other.ask(
                    &request,
                    if is_home {
                        other.home_scope()
                    } else {
                        grant.scope
                    },
                )
            });
            let is_uncertain = match Answer::any(answers) {
                Answer::Allowed(_) => continue,
                Answer::Denied => false,
                Answer::Unknown(_) => true,
            };
            surplus.push(Holding {
                account: access.account,
                place,
                request,
                is_uncertain,
            });
        }
    }
    surplus
}

fn is_gained_widely(request: &Request, access: &Access, held: &[&Access]) -> bool {
    let before = Answer::any(held.iter().map(|other| other.ask(request, Scope::Cluster)));
    matches!(access.ask(request, Scope::Cluster), Answer::Allowed(_))
        && !matches!(before, Answer::Allowed(_))
}
