//! What one account holds after one install, set up as OLM does it.

use std::borrow::Cow;
use std::sync::OnceLock;

use itertools::{Either, Itertools};

use super::index::Index;
use super::{Install, Request, Scope, invalid, resolve_role};
use crate::kube::{Binding, PolicyRule, Subject};
use crate::olm::Bundle;
use crate::platform::{built_in, resources};

/// A shorter list of grants is quicker to search than to index.
const LEAST_INDEXED: usize = 100;

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Permissions,
    /// `permissions`, copied to a target namespace.
    Copied,
    /// `permissions`, lifted to cluster scope in AllNamespaces.
    Lifted,
    ClusterPermissions,
    Shipped(&'a Binding<'a>),
    Olm,
    Everyone,
}

impl std::fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Permissions => "permissions",
            Self::Copied => "permissions, copied",
            Self::Lifted => "permissions, lifted",
            Self::ClusterPermissions => "clusterPermissions",
            Self::Shipped(binding) => return binding.object.fmt(f),
            Self::Olm => "added by OLM",
            Self::Everyone => "every account",
        })
    }
}

pub struct Grant<'a> {
    pub rule: Cow<'a, PolicyRule<'a>>,
    pub scope: Scope<'a>,
    pub origin: Origin<'a>,
}

impl Grant<'_> {
    /// Whether the bundle's author asked for it.
    pub fn is_authored(&self) -> bool {
        !matches!(self.origin, Origin::Olm | Origin::Everyone)
    }

    /// Whether it comes from the CSV's `permissions`, or where there is no CSV, from a Role.
    pub fn is_from_role(&self, bundle: &Bundle) -> bool {
        match self.origin {
            Origin::Shipped(binding) => bundle.is_plain() && !binding.names_cluster_role(),
            origin => matches!(origin, Origin::Permissions),
        }
    }

    /// Whether it is the same rule as `other`, word for word, and holds at least as widely.
    pub fn repeats(&self, other: &Grant) -> bool {
        let (ours, theirs) = (&self.rule, &other.rule);
        (
            &ours.resources,
            &ours.groups,
            &ours.verbs,
            &ours.names,
            &ours.urls,
        ) == (
            &theirs.resources,
            &theirs.groups,
            &theirs.verbs,
            &theirs.names,
            &theirs.urls,
        ) && self.scope.includes(other.scope)
    }
}

pub struct Access<'a> {
    pub account: &'a str,
    /// The account's namespace.
    pub home: &'a str,
    pub grants: Vec<Grant<'a>>,
    /// The account is bound to a role of the cluster's whose rules are not known, so it may hold more.
    pub has_opaque_role: bool,
    index: OnceLock<Index>,
}

impl<'a> Access<'a> {
    /// What the account holds once the InstallPlan has succeeded. Rules judge this, and report a failing plan apart.
    pub fn intended(bundle: &'a Bundle<'a>, install: &Install<'a>, account: &'a str) -> Self {
        let mut access = Self::before_plan(bundle, install, account);
        access.add_shipped(bundle);
        access.add_csv_permissions(bundle, install);
        access.add_serving_roles(bundle, install);
        if install.targets.is_empty()
            && is_lift_certain(bundle, install)
            && has_permissions(bundle, account)
        {
            access.add(
                PolicyRule::new(&["get", "list", "watch"], "", "namespaces"),
                Scope::Cluster,
            );
        }
        access
    }

    /// What the account holds on a real cluster, where an invalid object stops the plan.
    pub fn installed(bundle: &'a Bundle<'a>, install: &Install<'a>, account: &'a str) -> Self {
        if invalid::fails_plan(bundle) {
            Self::before_plan(bundle, install, account)
        } else {
            Self::intended(bundle, install, account)
        }
    }

    fn empty(account: &'a str, home: &'a str) -> Self {
        Self {
            account,
            home,
            grants: Vec::new(),
            has_opaque_role: false,
            index: OnceLock::new(),
        }
    }

    fn before_plan(bundle: &'a Bundle<'a>, install: &Install<'a>, account: &'a str) -> Self {
        let mut access = Self::empty(
            account,
            bundle.namespace_of(account).unwrap_or(install.namespace),
        );
        for role in built_in::FOR_EVERYONE {
            access.add_all(
                built_in::rules(role).unwrap_or(&[]),
                Scope::Cluster,
                Origin::Everyone,
            );
        }
        let mut named = bundle
            .permissions
            .iter()
            .filter_map(|permission| permission.account.non_empty())
            .peekable();
        if named.peek().is_none() && account == "default" && !bundle.is_plain()
            || named.any(|name| name == account)
        {
            let rule = PolicyRule::new(
                &["get", "update", "patch"],
                "operators.coreos.com",
                "operatorconditions",
            );
            access.add(
                PolicyRule {
                    names: vec![bundle.name],
                    ..rule
                },
                install.home(),
            );
        }
        access
    }

    fn add(&mut self, rule: PolicyRule<'a>, scope: Scope<'a>) {
        self.grants.push(Grant {
            rule: Cow::Owned(rule),
            scope,
            origin: Origin::Olm,
        });
    }

    fn add_all(&mut self, rules: &'a [PolicyRule<'a>], scope: Scope<'a>, origin: Origin<'a>) {
        self.grants.extend(rules.iter().map(|rule| Grant {
            rule: Cow::Borrowed(rule),
            scope,
            origin,
        }));
    }

    fn add_csv_permissions(&mut self, bundle: &'a Bundle<'a>, install: &Install<'a>) {
        let account = self.account;
        for permission in bundle
            .permissions
            .iter()
            .filter(|permission| permission.account.text() == account)
        {
            if permission.is_cluster {
                self.add_all(
                    &permission.rules,
                    Scope::Cluster,
                    Origin::ClusterPermissions,
                );
                continue;
            }
            self.add_all(&permission.rules, install.home(), Origin::Permissions);
            if install.targets.is_empty() {
                self.add_all(&permission.rules, Scope::Cluster, Origin::Lifted);
            }
            // OLM copies roles only for a CSV whose mode it accepts.
            let is_accepted = install.mode.is_some_and(|mode| bundle.supports(mode));
            for target in install
                .targets
                .iter()
                .filter(|&&target| is_accepted && target != install.namespace)
            {
                self.add_all(&permission.rules, Scope::Namespace(target), Origin::Copied);
            }
        }
    }

    fn add_shipped(&mut self, bundle: &'a Bundle<'a>) {
        let (account, home) = (self.account, self.home);
        for binding in bundle
            .bindings
            .iter()
            .filter(|binding| binding.reaches(bundle, account, home))
        {
            let role = resolve_role(bundle, binding).unwrap_or_default();
            let scope = if binding.is_cluster {
                Scope::Cluster
            } else {
                Scope::Namespace(binding.lands_in(bundle, home))
            };
            self.has_opaque_role |= role.is_opaque;
            self.grants.extend(role.rules.into_iter().map(|rule| Grant {
                rule,
                scope,
                origin: Origin::Shipped(binding),
            }));
        }
    }

    fn add_serving_roles(&mut self, bundle: &'a Bundle<'a>, install: &Install<'a>) {
        let account = self.account;
        let own = bundle
            .workloads
            .iter()
            .filter(|workload| workload.account() == account);
        for secret in own.filter_map(|workload| workload.serving_cert.as_deref()) {
            self.add(
                PolicyRule {
                    names: vec![secret],
                    ..PolicyRule::new(&["get"], "", "secrets")
                },
                install.home(),
            );
            for (role, scope) in [
                ("system:auth-delegator", Scope::Cluster),
                (
                    "extension-apiserver-authentication-reader",
                    Scope::Namespace("kube-system"),
                ),
            ] {
                self.add_all(built_in::rules(role).unwrap_or(&[]), scope, Origin::Olm);
            }
        }
    }

    /// The grants that may bear on a resource or its subresources, and perhaps others, in order.
    pub fn near(
        &self,
        group: &str,
        resource: &str,
    ) -> impl Iterator<Item = &Grant<'a>> + use<'_, 'a> {
        match self.grants.len() {
            ..LEAST_INDEXED => Either::Left(self.grants.iter()),
            _ => Either::Right(
                self.index
                    .get_or_init(|| Index::of(&self.grants))
                    .candidates(group, resource)
                    .map(|at| &self.grants[at]),
            ),
        }
    }

    /// The grant that allows `request` at `scope`.
    pub fn grant_for(&self, request: &Request, scope: Scope) -> Option<&Grant<'a>> {
        let scope = if request.is_url {
            Scope::Cluster
        } else {
            scope
        };
        self.near(request.group, request.resource)
            .find(|grant| grant.rule.allows(request) && grant.scope.includes(scope))
    }

    pub fn allows(&self, request: &Request, scope: Scope) -> bool {
        self.grant_for(request, scope).is_some()
    }

    /// A grant that allows `request` in at least one namespace.
    pub fn grant_anywhere(&self, request: &Request) -> Option<&Grant<'a>> {
        self.near(request.group, request.resource)
            .find(|grant| grant.rule.allows(request))
    }

    /// Whether the account has any verb on the resource, anywhere.
    pub fn touches(&self, group: &str, resource: &str) -> bool {
        self.near(group, resource)
            .any(|grant| grant.rule.lists_resource(group, resource))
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
            "User \"system:serviceaccount:{}:{}\"",
            self.home, self.account
        );
        if request.is_url {
            return format!("forbidden: {user} cannot {verb} path \"{resource}\"");
        }
        let place = scope
            .namespace()
            .map_or("at the cluster scope".to_owned(), |name| {
                format!("in the namespace \"{name}\"")
            });
        let subject = resources::qualified(group, resources::without_subresource(resource));
        format!(
            "{subject} is forbidden: {user} cannot {verb} resource \"{resource}\" in API group \"{group}\" {place}"
        )
    }

    pub fn authored(&self) -> impl Iterator<Item = &Grant<'a>> {
        self.grants.iter().filter(|grant| grant.is_authored())
    }
}

fn has_permissions(bundle: &Bundle, account: &str) -> bool {
    bundle
        .permissions
        .iter()
        .any(|permission| !permission.is_cluster && permission.account.text() == account)
}

/// OLM skips the lift, and so its rule on namespaces, once cluster-wide access covers every account's `permissions`.
/// That races with the InstallPlan, so the rule can be relied on only when something is not covered.
fn is_lift_certain(bundle: &Bundle, install: &Install) -> bool {
    let unlifted = Install::new(None, install.namespace);
    let namespaced = bundle
        .permissions
        .iter()
        .filter(|permission| !permission.is_cluster);
    namespaced
        .into_group_map_by(|permission| permission.account.text())
        .into_iter()
        .any(|(account, permissions)| {
            let mut access = Access::empty(account, install.namespace);
            access.add_shipped(bundle);
            access.add_csv_permissions(bundle, &unlifted);
            let rules = permissions.iter().flat_map(|permission| &permission.rules);
            rules
                .flat_map(PolicyRule::requests)
                .any(|request| !access.allows(&request, Scope::Cluster))
        })
}

impl<'a> Binding<'a> {
    /// OLM moves a shipped binding to the install namespace, whatever it says.
    fn lands_in(&self, bundle: &Bundle, home: &'a str) -> &'a str {
        self.object
            .namespace()
            .non_empty()
            .filter(|_| bundle.is_plain() && home != Install::ANY_NAMESPACE)
            .unwrap_or(home)
    }

    /// Whether it names the account that lives in `home`. Nothing rewrites a subject's namespace.
    pub fn reaches(&self, bundle: &Bundle, account: &str, home: &'a str) -> bool {
        let may_be_in = |namespace: &str| home == namespace || home == Install::ANY_NAMESPACE;
        self.subjects.iter().any(|subject| match subject.kind {
            Subject::ACCOUNT if subject.namespace.is_empty() => {
                subject.name == account && may_be_in(self.lands_in(bundle, home))
            }
            Subject::ACCOUNT => subject.name == account && may_be_in(subject.namespace),
            "User" => Subject::account_of_user(subject.name)
                .is_some_and(|(namespace, name)| name == account && may_be_in(namespace)),
            "Group" => match subject.name.strip_prefix("system:serviceaccounts:") {
                Some(namespace) => may_be_in(namespace),
                None => ["system:serviceaccounts", "system:authenticated"].contains(&subject.name),
            },
            _ => false,
        })
    }
}
