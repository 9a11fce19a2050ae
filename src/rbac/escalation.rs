//! What the API server says when an account creates a role or a binding.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Access, Answer, Request, Scope, UnknownRole};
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
    /// For a binding, its role.
    pub bound: Option<RoleName<'a>>,
    pub is_aggregated: bool,
}

#[derive(Clone, Copy)]
pub struct RoleName<'a> {
    /// `roles` or `clusterroles`.
    pub resource: &'static str,
    pub name: &'a str,
}

pub enum Admission<'a> {
    Accepted,
    Refused(Refusal<'a>),
    /// The known rules are not enough, and this role may make up for it.
    Unknown(UnknownRole<'a>),
}

pub enum Refusal<'a> {
    NoCreate(Request<'a>),
    RoleNotFound,
    NotHeld(Vec<Request<'a>>),
    Aggregation,
}

impl<'a> Creation<'a> {
    /// The first step that decides wins, in the server's order.
    pub fn admission(&self, access: &'a Access) -> Admission<'a> {
        // A POST carries no name, so a rule that is limited to names never matches it.
        let create = Request::new("create", RBAC_GROUP, self.resource);
        match self.ask(access, &create) {
            Answer::Allowed(_) => {}
            Answer::Denied => return Admission::Refused(Refusal::NoCreate(create)),
            Answer::Unknown(role) => return Admission::Unknown(role),
        }
        let exemption = match self.bound {
            Some(role) => Request {
                name: role.name,
                ..Request::new("bind", RBAC_GROUP, role.resource)
            },
            None => Request {
                verb: "escalate",
                ..create
            },
        };
        let answer = self.ask(access, &exemption);
        if let Answer::Allowed(_) = answer {
            return Admission::Accepted;
        }
        match (self.escalation(access), answer) {
            (None, _) => Admission::Accepted,
            (Some(_), Answer::Unknown(role)) => Admission::Unknown(role),
            (Some(refusal), _) => Admission::Refused(refusal),
        }
    }

    fn ask<'s, 'g>(&self, access: &'s Access<'g>, request: &Request) -> Answer<'s, 'g> {
        match self.scope {
            Some(scope) => access.ask(request, scope),
            None => access.ask_anywhere(request),
        }
    }

    /// What the object grants beyond the account's known rules.
    fn escalation(&self, access: &Access) -> Option<Refusal<'a>> {
        let Some(rules) = &self.rules else {
            return Some(Refusal::RoleNotFound);
        };
        let granted = rules.iter().flat_map(PolicyRule::requests);
        let missing = granted
            .filter(|request| !self.is_covered(access, request))
            .unique()
            .collect_vec();
        if !missing.is_empty() {
            return Some(Refusal::NotHeld(missing));
        }
        let everything = [Request::new("*", "*", "*"), Request::url("*", "*")];
        if self.is_aggregated
            && !everything
                .iter()
                .all(|request| self.is_held(access, request))
        {
            return Some(Refusal::Aggregation);
        }
        None
    }

    fn is_held(&self, access: &Access, request: &Request) -> bool {
        matches!(self.ask(access, request), Answer::Allowed(_))
    }

    /// A rule that is limited to names never covers one that is not, even if one of its names is
    /// empty. So a request with no name must also be held for a name that no rule can list.
    fn is_covered(&self, access: &Access, request: &Request) -> bool {
        let unlistable = Request {
            name: "\0",
            ..*request
        };
        self.is_held(access, request)
            && (!request.name.is_empty() || self.is_held(access, &unlistable))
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
                    self.bound.map_or("", |role| role.name)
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
