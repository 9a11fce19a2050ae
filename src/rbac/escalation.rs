//! What the API server says when an account creates a role or a binding.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Access, Request, Scope};
use crate::kube::{PolicyRule, RBAC_GROUP};

/// An object to be created.
pub struct Creation<'a> {
    /// `roles`, `clusterrolebindings` and so on.
    pub resource: &'static str,
    pub name: &'a str,
    /// `None` for a namespace that is not known: a grant in any one counts.
    pub scope: Option<Scope<'a>>,
    /// The role's rules, or those of a binding's role; `None` when that role does not exist.
    pub rules: Option<Vec<PolicyRule<'a>>>,
    /// The resource and name of a binding's role.
    pub bound: Option<(&'static str, &'a str)>,
    pub is_aggregated: bool,
}

pub enum Refusal<'a> {
    NoCreate(Request<'a>),
    RoleNotFound,
    NotHeld(Vec<Request<'a>>),
    Aggregation,
}

impl<'a> Creation<'a> {
    /// The first step that decides wins, in the server's order.
    pub fn refusal(&self, access: &Access) -> Option<Refusal<'a>> {
        let holds = |request: &Request| {
            self.scope.map_or_else(
                || access.grant_anywhere(request).is_some(),
                |scope| access.allows(request, scope),
            )
        };
        // A POST carries no name, so a rule that is limited to names never matches it.
        let create = Request::new("create", RBAC_GROUP, self.resource);
        if !holds(&create) {
            return Some(Refusal::NoCreate(create));
        }
        let waiver = match self.bound {
            Some((resource, name)) => Request {
                name,
                ..Request::new("bind", RBAC_GROUP, resource)
            },
            None => Request {
                verb: "escalate",
                ..create
            },
        };
        if holds(&waiver) {
            return None;
        }
        let Some(rules) = &self.rules else {
            return Some(Refusal::RoleNotFound);
        };
        // A rule that is limited to names never covers one that is not, even if one of its names is empty.
        let covers = |request: &Request| {
            holds(request)
                && (!request.name.is_empty()
                    || holds(&Request {
                        name: "\0",
                        ..*request
                    }))
        };
        let missing = rules
            .iter()
            .flat_map(PolicyRule::requests)
            .filter(|request| !covers(request))
            .unique()
            .collect_vec();
        if !missing.is_empty() {
            return Some(Refusal::NotHeld(missing));
        }
        let everything = [Request::new("*", "*", "*"), Request::url("*", "*")];
        (self.is_aggregated && !everything.iter().all(holds)).then_some(Refusal::Aggregation)
    }

    /// The refusal in the server's own words.
    pub fn message(&self, refusal: &Refusal, access: &Access) -> String {
        let (resource, name, home) = (self.resource, self.name, access.home);
        let forbidden = format!("{resource}.{RBAC_GROUP} {name:?} is forbidden");
        match refusal {
            Refusal::NoCreate(request) => {
                access.denial(request, self.scope.unwrap_or(Scope::Namespace(home)))
            }
            Refusal::RoleNotFound => {
                format!(
                    "{resource}.{RBAC_GROUP} {:?} not found",
                    self.bound.unwrap_or_default().1
                )
            }
            Refusal::Aggregation => {
                format!(
                    "{forbidden}: must have cluster-admin privileges to use the aggregationRule"
                )
            }
            Refusal::NotHeld(missing) => format!(
                "{forbidden}: user \"system:serviceaccount:{home}:{}\" (groups=[\"system:serviceaccounts\" \
                 \"system:serviceaccounts:{home}\" \"system:authenticated\"]) is attempting to grant RBAC permissions \
                 not currently held:\n{}",
                access.account,
                rule_lines(missing).join("\n")
            ),
        }
    }
}

/// The server merges the verbs of a resource and name, but not those of a URL, and sorts the lines.
fn rule_lines(missing: &[Request]) -> Vec<String> {
    let mut verbs_of: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for request in missing {
        let key = Request {
            verb: if request.is_url { request.verb } else { "" },
            ..*request
        };
        verbs_of
            .entry(key)
            .or_default()
            .push(format!("{:?}", request.verb));
    }
    let lines = verbs_of.into_iter().map(|(Request { group, resource, name, is_url, .. }, verbs)| {
        let verbs = verbs.join(" ");
        match name {
            _ if is_url => format!("{{NonResourceURLs:[{resource:?}], Verbs:[{verbs}]}}"),
            "" => format!("{{APIGroups:[{group:?}], Resources:[{resource:?}], Verbs:[{verbs}]}}"),
            _ => format!(
                "{{APIGroups:[{group:?}], Resources:[{resource:?}], ResourceNames:[{name:?}], Verbs:[{verbs}]}}"
            ),
        }
    });
    lines.sorted().collect()
}
