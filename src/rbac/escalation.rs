//! What the API server says when an account creates a role or a binding.
//!
//! An account may grant only what it holds itself, unless it may `escalate` roles or `bind` the
//! role in question. The checks are those of `pkg/registry/rbac` in Kubernetes.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Access, Answer, Request, Scope, UnknownRole};
use crate::kube::{PolicyRule, RBAC_GROUP, Subject};

/// No object has this name, so only a rule that is not limited to names allows a request for it.
const IMPOSSIBLE_NAME: &str = "\0";

/// A role or a binding that is to be created.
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
    /// It is a ClusterRole with an `aggregationRule`.
    pub is_aggregated: bool,
}

/// The role that a binding refers to.
#[derive(Clone, Copy)]
pub struct RoleName<'a> {
    /// `roles` or `clusterroles`.
    pub resource: &'static str,
    pub name: &'a str,
}

/// The API server's decision on a [`Creation`].
pub enum Admission<'a> {
    Accepted,
    Refused(Refusal<'a>),
    /// The known rules are not enough, and this role may make up for it.
    Unknown(UnknownRole<'a>),
}

/// Why the API server refuses a [`Creation`].
pub enum Refusal<'a> {
    /// The account may not make this request, and so may not create such objects at all.
    NoCreate(Request<'a>),
    /// The binding's role does not exist, so the server cannot tell what it would grant.
    RoleNotFound,
    /// The object would grant these, which the account does not hold.
    NotHeld(Vec<Request<'a>>),
    /// An `aggregationRule` can gather any permission, and the account does not hold them all.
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

        let unknown_role = match self.ask(access, &self.exemption()) {
            Answer::Allowed(_) => return Admission::Accepted,
            Answer::Denied => None,
            Answer::Unknown(role) => Some(role),
        };
        let Some(refusal) = self.escalation(access) else {
            return Admission::Accepted;
        };
        match unknown_role {
            Some(role) => Admission::Unknown(role),
            None => Admission::Refused(refusal),
        }
    }

    /// The permission that lets an account create this object without holding what it grants.
    fn exemption(&self) -> Request<'a> {
        match self.bound {
            Some(role) => Request {
                name: role.name,
                ..Request::new("bind", RBAC_GROUP, role.resource)
            },
            None => Request::new("escalate", RBAC_GROUP, self.resource),
        }
    }

    /// The refusal that is due if the object grants more than the account's known rules.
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
        if self.is_aggregated && !self.holds_everything(access) {
            return Some(Refusal::Aggregation);
        }
        None
    }

    /// Whether the account holds all that `granted` would grant.
    fn is_covered(&self, access: &Access, granted: &Request) -> bool {
        if !self.is_held(access, granted) {
            return false;
        }
        if !granted.name.is_empty() {
            return true;
        }
        // With no name it grants every object. A rule that lists the empty name allows the request
        // above, and yet does not cover that.
        let for_any_name = Request {
            name: IMPOSSIBLE_NAME,
            ..*granted
        };
        self.is_held(access, &for_any_name)
    }

    fn holds_everything(&self, access: &Access) -> bool {
        self.is_held(access, &Request::new("*", "*", "*"))
            && self.is_held(access, &Request::url("*", "*"))
    }

    fn is_held(&self, access: &Access, request: &Request) -> bool {
        matches!(self.ask(access, request), Answer::Allowed(_))
    }

    fn ask<'s, 'g>(&self, access: &'s Access<'g>, request: &Request) -> Answer<'s, 'g> {
        match self.scope {
            Some(scope) => access.ask(request, scope),
            None => access.ask_anywhere(request),
        }
    }

    /// The refusal in the server's own words.
    pub fn message(&self, refusal: &Refusal, access: &Access) -> String {
        let resource = format!("{}.{RBAC_GROUP}", self.resource);
        let forbidden = format!("{resource} {:?} is forbidden", self.name);
        match refusal {
            Refusal::NoCreate(request) => {
                access.denial(request, self.scope.unwrap_or(access.home_scope()))
            }
            Refusal::RoleNotFound => {
                let role_name = self.bound.map_or("", |role| role.name);
                format!("{resource} {role_name:?} not found")
            }
            Refusal::Aggregation => format!(
                "{forbidden}: must have cluster-admin privileges to use the aggregationRule"
            ),
            Refusal::NotHeld(missing) => format!(
                "{forbidden}: {} is attempting to grant RBAC permissions not currently held:\n{}",
                user_and_groups(access),
                rule_lines(missing).join("\n")
            ),
        }
    }
}

/// How the server names the account that made a request.
fn user_and_groups(access: &Access) -> String {
    let Access { account, home, .. } = access;
    let user = Subject::user_of_account(home, account);
    format!(
        "user \"{user}\" (groups=[\"system:serviceaccounts\" \
         \"system:serviceaccounts:{home}\" \"system:authenticated\"])"
    )
}

/// The server merges the verbs of a resource and name, but not those of a URL, and sorts the lines.
fn rule_lines(missing: &[Request]) -> Vec<String> {
    let mut verbs_by_target: BTreeMap<Request, Vec<&str>> = BTreeMap::new();
    for request in missing {
        let mut target = *request;
        if !target.is_url {
            target.verb = "";
        }
        let verbs = verbs_by_target.entry(target).or_default();
        verbs.push(request.verb);
    }
    verbs_by_target
        .iter()
        .map(|(target, verbs)| rule_line(target, verbs))
        .sorted()
        .collect()
}

/// Such as `{APIGroups:[""], Resources:["pods"], Verbs:["get" "list"]}`.
fn rule_line(target: &Request, verbs: &[&str]) -> String {
    let mut fields = Vec::new();
    if target.is_url {
        fields.push(format!("NonResourceURLs:[{:?}]", target.resource));
    } else {
        fields.push(format!("APIGroups:[{:?}]", target.group));
        fields.push(format!("Resources:[{:?}]", target.resource));
        if !target.name.is_empty() {
            fields.push(format!("ResourceNames:[{:?}]", target.name));
        }
    }
    let verbs = verbs.iter().map(|verb| format!("{verb:?}")).join(" ");
    fields.push(format!("Verbs:[{verbs}]"));
    format!("{{{}}}", fields.join(", "))
}
