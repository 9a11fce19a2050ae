//! Makes roles and bindings of what the RBAC engine says that an install grants. Shipped roles are
//! not among them: they go to the server as they are written.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::Installer;
use crate::kube::{PolicyRule, RBAC_GROUP};
use crate::rbac::{Access, Grant, Origin, Scope, suggest};
use crate::trial::stage::scenery;

fn object(kind: &str, name: &str, scope: Scope) -> Value {
    let prefix = if scope == Scope::Cluster {
        "Cluster"
    } else {
        ""
    };
    json!({
        "apiVersion": format!("{RBAC_GROUP}/v1"),
        "kind": format!("{prefix}{kind}"),
        "metadata": {"name": name, "namespace": scope.namespace()},
    })
}

fn role<'r>(
    name: &str,
    scope: Scope,
    rules: impl IntoIterator<Item = &'r PolicyRule<'r>>,
) -> Value {
    let mut role = object("Role", name, scope);
    role["rules"] = rules.into_iter().map(suggest::rule_json).collect();
    role
}

/// A role, and the binding that gives it to the account of this namespace and name.
pub fn bind(name: &str, scope: Scope, rules: &[PolicyRule], account: (&str, &str)) -> [Value; 2] {
    let role = role(name, scope, rules);
    let mut binding = object("RoleBinding", name, scope);
    binding["roleRef"] = json!({"apiGroup": RBAC_GROUP, "kind": role["kind"], "name": name});
    binding["subjects"] =
        json!([{"kind": "ServiceAccount", "namespace": account.0, "name": account.1}]);
    [role, binding]
}

impl Installer<'_> {
    /// Those that the CSV names.
    pub(super) fn add_accounts(&mut self) -> Result<()> {
        let permissions = self.operator.grants.permissions.iter();
        let accounts = permissions.map(|permission| permission.account);
        for account in accounts.unique_by(|account| account.text()) {
            let object = scenery::object("ServiceAccount", &self.site.home, account.text());
            let subject = format!("the ServiceAccount `{}`", account.text());
            self.apply(object, subject, account.into())?;
        }
        Ok(())
    }

    pub(super) fn add_grants(&mut self) -> Result<()> {
        let (operator, site) = (self.operator, self.site);
        self.add_platform_roles()?;
        let record = site.new_trial();
        let install = record.install(site.platform);
        for account in operator.accounts() {
            let access = Access::intended(operator, &install, account);
            let mut roles: BTreeMap<_, Vec<&Grant>> = BTreeMap::new();
            for grant in &access.grants {
                let is_there = match grant.origin {
                    Origin::Shipped(_) => true,
                    Origin::Everyone => !site.platform.is_openshift(),
                    _ => false,
                };
                if !is_there {
                    let key = (grant.origin.to_string(), grant.scope);
                    roles.entry(key).or_default().push(grant);
                }
            }
            for ((origin, scope), grants) in roles {
                let rules = grants.iter().map(|grant| grant.rule.as_ref().clone());
                let rules = rules.collect_vec();
                let name = format!("{account}-{}", origin.replace(',', "").replace(' ', "-"));
                let written = rules.iter().find_map(|rule| rule.node);
                let at = written.map_or(operator.input.whole.start(), Into::into);
                // The other roles that are made of `permissions` would only repeat its refusal.
                let list = origin.split(',').next().unwrap_or_default();
                let subject = format!("the role of `{account}` under `{list}`");
                for object in bind(&name, scope, &rules, (access.home, account)) {
                    let mut refusals = self.trial.install_refusals.iter();
                    if !refusals.any(|refusal| refusal.subject == subject) {
                        self.apply(object, subject.clone(), at)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The roles that OpenShift has beside the server's own, and what OLM and OpenShift add to
    /// `admin`, `edit` and `view`.
    fn add_platform_roles(&mut self) -> Result<()> {
        let (api, platform) = (&self.stage.api, self.site.platform);
        for binding in &self.operator.grants.bindings {
            let name = binding.role_name.text();
            let rules = platform.rules_of(name);
            if binding.names_cluster_role() && !rules.is_empty() {
                api.ensure(&role(name, Scope::Cluster, rules))?;
            }
        }
        for level in ["view", "edit", "admin"] {
            let mut rules = crate::rbac::added_by_olm(self.operator, level);
            if platform.is_openshift() {
                rules.extend_from_slice(platform.rules_of(level));
            }
            let mut role = role(&format!("trial-{level}"), Scope::Cluster, &rules);
            let label = format!("{RBAC_GROUP}/aggregate-to-{level}");
            role["metadata"]["labels"] = json!({label: "true"});
            api.apply(&role)?;
        }
        Ok(())
    }
}
