//! Sets up an account's grants as OLM, or kubectl, does.

use std::borrow::Cow;

use itertools::Itertools;

use super::{
    Access, Answer, BoundRole, Grant, Install, Origin, Scope, UnknownRole, bound_role, invalid,
};
use crate::kube::PolicyRule;
use crate::olm::Permission;
use crate::operator::Operator;
use crate::platform::Reach;

impl<'a> Access<'a> {
    /// What the account holds once the InstallPlan has succeeded. Rules judge this, and report a
    /// failing plan apart.
    pub fn intended(operator: &'a Operator<'a>, install: &Install<'a>, account: &'a str) -> Self {
        let mut access = Self::before_plan(operator, install, account);
        access.add_shipped(operator, install);
        access.add_csv_permissions(operator, install);
        access.add_serving_roles(operator, install);
        let has_permissions =
            permissions_of(operator, account).any(|permission| !permission.is_cluster);
        if install.is_for_all_namespaces() && has_permissions && is_lift_certain(operator, install)
        {
            let rule = PolicyRule::new(&["get", "list", "watch"], "", "namespaces");
            access.add_from_olm(rule, Scope::Cluster);
        }
        access
    }

    /// What the account holds on a real cluster, where an invalid object stops the plan.
    pub fn installed(operator: &'a Operator<'a>, install: &Install<'a>, account: &'a str) -> Self {
        if invalid::fails_plan(operator) {
            Self::before_plan(operator, install, account)
        } else {
            Self::intended(operator, install, account)
        }
    }

    fn before_plan(operator: &'a Operator<'a>, install: &Install<'a>, account: &'a str) -> Self {
        let home = operator.namespace_of(account).unwrap_or(install.namespace);
        let mut access = Self::empty(account, home);
        for common in install.platform.grants_to_all() {
            let scope = match common.reach {
                Reach::Cluster => Scope::Cluster,
                Reach::OwnNamespace => Scope::Namespace(home),
                Reach::Namespace(name) => Scope::Namespace(name),
            };
            access.add_all(common.rules, scope, Origin::Everyone);
        }
        if holds_operator_condition(operator, account) {
            let verbs = ["get", "update", "patch"];
            let mut rule = PolicyRule::new(&verbs, "operators.coreos.com", "operatorconditions");
            rule.names.push(operator.name);
            access.add_from_olm(rule, install.home());
        }
        access
    }

    fn add_from_olm(&mut self, rule: PolicyRule<'a>, scope: Scope<'a>) {
        self.grants.push(Grant {
            rule: Cow::Owned(rule),
            scope,
            origin: Origin::Olm,
        });
    }

    fn add_all<'r: 'a>(
        &mut self,
        rules: impl IntoIterator<Item = &'r PolicyRule<'r>>,
        scope: Scope<'a>,
        origin: Origin<'a>,
    ) {
        self.grants.extend(rules.into_iter().map(|rule| Grant {
            rule: Cow::Borrowed(rule),
            scope,
            origin,
        }));
    }

    fn add_csv_permissions(&mut self, operator: &'a Operator<'a>, install: &Install<'a>) {
        // OLM copies roles only for a CSV whose mode it accepts.
        let is_accepted = install.mode.is_some_and(|mode| operator.supports(mode));
        for permission in permissions_of(operator, self.account) {
            let rules = &permission.rules;
            if permission.is_cluster {
                self.add_all(rules, Scope::Cluster, Origin::ClusterPermissions);
                continue;
            }
            self.add_all(rules, install.home(), Origin::Permissions);
            if install.is_for_all_namespaces() {
                self.add_all(rules, Scope::Cluster, Origin::Lifted);
            }
            for &target in &install.targets {
                if is_accepted && target != install.namespace {
                    self.add_all(rules, Scope::Namespace(target), Origin::Copied);
                }
            }
        }
    }

    fn add_shipped(&mut self, operator: &'a Operator<'a>, install: &Install<'a>) {
        for binding in &operator.grants.bindings {
            if !binding.reaches(operator, self.account, self.home) {
                continue;
            }
            let scope = binding.scope(operator, self.home);
            let rules = match bound_role(operator, &install.platform, &[], binding) {
                BoundRole::Known(rules) => rules,
                BoundRole::Unknown(known) => {
                    let name = binding.role_name.text();
                    self.unknown_roles.push(UnknownRole { name, scope });
                    known
                }
                BoundRole::Absent => continue,
            };
            let origin = Origin::Shipped(binding);
            self.grants.extend(rules.into_iter().map(|rule| Grant {
                rule,
                scope,
                origin,
            }));
        }
    }

    /// OLM lets a deployment that serves a webhook or an APIService read its certificate, and
    /// delegate authentication to the API server.
    fn add_serving_roles(&mut self, operator: &'a Operator<'a>, install: &Install<'a>) {
        for workload in &operator.workloads {
            let Some(secret) = &workload.serving_cert else {
                continue;
            };
            if workload.account() != self.account {
                continue;
            }
            let mut rule = PolicyRule::new(&["get"], "", "secrets");
            rule.names.push(secret);
            self.add_from_olm(rule, install.home());
            let delegator = install.platform.rules_of("system:auth-delegator");
            self.add_all(delegator, Scope::Cluster, Origin::Olm);
            let reader = install
                .platform
                .rules_of("extension-apiserver-authentication-reader");
            self.add_all(reader, Scope::Namespace("kube-system"), Origin::Olm);
        }
    }
}

fn permissions_of<'a>(
    operator: &'a Operator<'a>,
    account: &'a str,
) -> impl Iterator<Item = &'a Permission<'a>> {
    operator
        .grants
        .permissions
        .iter()
        .filter(move |permission| permission.account.text() == account)
}

/// OLM grants the OperatorCondition to the accounts that the CSV names, or with none, to `default`.
fn holds_operator_condition(operator: &Operator, account: &str) -> bool {
    let permissions = operator.grants.permissions.iter();
    let mut named = permissions
        .filter_map(|permission| permission.account.non_empty())
        .peekable();
    if named.peek().is_none() {
        return account == "default" && !operator.is_applied_directly();
    }
    named.contains(&account)
}

/// OLM skips lifting `permissions` to the cluster, and so its rule on namespaces, once cluster-wide
/// access covers them for every account. That races with the InstallPlan, so the rule can be relied
/// on only when something is not covered.
fn is_lift_certain<'a>(operator: &'a Operator<'a>, install: &Install<'a>) -> bool {
    let unlifted = Install::new(install.platform, None, install.namespace);
    let namespaced = operator
        .grants
        .permissions
        .iter()
        .filter(|permission| !permission.is_cluster);
    for (account, permissions) in
        namespaced.into_group_map_by(|permission| permission.account.text())
    {
        let mut access = Access::empty(account, install.namespace);
        access.add_shipped(operator, &unlifted);
        access.add_csv_permissions(operator, &unlifted);
        let rules = permissions.iter().flat_map(|permission| &permission.rules);
        let mut requests = rules.flat_map(PolicyRule::requests);
        // An unknown role is not taken to cover them: it would have to hold every one of the rules.
        if requests
            .any(|request| !matches!(access.ask(&request, Scope::Cluster), Answer::Allowed(_)))
        {
            return true;
        }
    }
    false
}
