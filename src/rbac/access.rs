//! What one account holds after one install, and the questions that can be asked of it.

use std::sync::OnceLock;

use itertools::Either;

use super::index::Index;
use super::{Answer, Grant, Request, Scope, UnknownRole};
use crate::kube::{PolicyRule, Subject};
use crate::platform::resources;

/// A shorter list of grants is quicker to search than to index.
const LEAST_INDEXED: usize = 100;

pub struct Access<'a> {
    pub account: &'a str,
    /// The account's namespace.
    pub home: &'a str,
    pub grants: Vec<Grant<'a>>,
    pub unknown_roles: Vec<UnknownRole<'a>>,
    index: OnceLock<Index>,
}

impl<'a> Access<'a> {
    pub(super) fn empty(account: &'a str, home: &'a str) -> Self {
        Self {
            account,
            home,
            grants: Vec::new(),
            unknown_roles: Vec::new(),
            index: OnceLock::new(),
        }
    }

    pub fn home_scope(&self) -> Scope<'a> {
        Scope::Namespace(self.home)
    }

    /// May the account make `request` at `scope`?
    pub fn ask(&self, request: &Request, scope: Scope) -> Answer<'_, 'a> {
        // A URL has no namespace.
        let scope = if request.is_url {
            Scope::Cluster
        } else {
            scope
        };
        self.ask_for_rule(request.group, request.resource, Some(scope), |rule| {
            rule.allows(request)
        })
    }

    /// May the account make `request` in at least one namespace?
    pub fn ask_anywhere(&self, request: &Request) -> Answer<'_, 'a> {
        self.ask_for_rule(request.group, request.resource, None, |rule| {
            rule.allows(request)
        })
    }

    /// Does the account hold a rule on this resource that `is_wanted` accepts? With no `scope`, a
    /// rule in any namespace counts.
    pub fn ask_for_rule(
        &self,
        group: &str,
        resource: &str,
        scope: Option<Scope>,
        is_wanted: impl Fn(&PolicyRule) -> bool,
    ) -> Answer<'_, 'a> {
        let mut candidates = self.near(group, resource);
        match candidates.find(|grant| is_wanted(&grant.rule) && grant.scope.reaches(scope)) {
            Some(grant) => Answer::Allowed(grant),
            None => self.without_known_grant(scope),
        }
    }

    /// Has the operator's author granted the account anything at all?
    pub fn ask_for_anything(&self) -> Answer<'_, 'a> {
        match self.authored().next() {
            Some(grant) => Answer::Allowed(grant),
            None => self.without_known_grant(None),
        }
    }

    fn without_known_grant(&self, scope: Option<Scope>) -> Answer<'_, 'a> {
        match self
            .unknown_roles
            .iter()
            .find(|role| role.scope.reaches(scope))
        {
            Some(role) => Answer::Unknown(*role),
            None => Answer::Denied,
        }
    }

    /// The grants that may bear on a resource or its subresources, and perhaps others, in order.
    pub fn near(
        &self,
        group: &str,
        resource: &str,
    ) -> impl Iterator<Item = &Grant<'a>> + use<'_, 'a> {
        if self.grants.len() < LEAST_INDEXED {
            return Either::Left(self.grants.iter());
        }
        let index = self.index.get_or_init(|| Index::of(&self.grants));
        Either::Right(index.candidates(group, resource).map(|at| &self.grants[at]))
    }

    /// The grants that the operator's author asked for.
    pub fn authored(&self) -> impl Iterator<Item = &Grant<'a>> {
        self.grants.iter().filter(|grant| grant.is_authored())
    }

    /// The API server's words for refusing `request`.
    pub fn denial(&self, request: &Request, scope: Scope) -> String {
        let Request {
            verb,
            group,
            resource,
            ..
        } = request;
        let user = format!(
            "User \"{}\"",
            Subject::user_of_account(self.home, self.account)
        );
        if request.is_url {
            return format!("forbidden: {user} cannot {verb} path \"{resource}\"");
        }
        let place = match scope {
            Scope::Cluster => "at the cluster scope".to_owned(),
            Scope::Namespace(name) => format!("in the namespace \"{name}\""),
        };
        let subject = resources::qualified(group, resources::without_subresource(resource));
        format!(
            "{subject} is forbidden: {user} cannot {verb} resource \"{resource}\" \
             in API group \"{group}\" {place}"
        )
    }
}
