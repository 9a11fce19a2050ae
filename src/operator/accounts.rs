//! The service accounts of an operator, and the rules that are written for them.

use itertools::Itertools;

use super::Operator;
use crate::kube::{PolicyRule, Subject, Workload};

impl<'a> Operator<'a> {
    /// The accounts that the workloads run as.
    pub fn workload_accounts(&self) -> Vec<&'a str> {
        self.workloads
            .iter()
            .map(Workload::account)
            .unique()
            .collect()
    }

    /// The main workload if it runs as `account`, else the first that does.
    pub fn workload_running_as(&self, account: &str) -> Option<&Workload<'a>> {
        self.main_workload()
            .into_iter()
            .chain(&self.workloads)
            .find(|workload| workload.account() == account)
    }

    /// The accounts that an install creates.
    pub fn created_accounts(&self) -> impl Iterator<Item = &'a str> {
        let in_csv = self
            .grants
            .permissions
            .iter()
            .filter_map(|permission| permission.account.non_empty());
        let shipped = self
            .objects
            .iter()
            .filter(|object| object.kind == Subject::ACCOUNT);
        in_csv.chain(shipped.map(|object| object.name))
    }

    /// Every account that the operator runs as or creates.
    pub fn accounts(&self) -> Vec<&'a str> {
        let running = self.workloads.iter().map(Workload::account);
        running.chain(self.created_accounts()).unique().collect()
    }

    /// The namespace that the manifests put an account in, if they say. Under OLM the user picks
    /// it.
    pub fn namespace_of(&self, account: &str) -> Option<&'a str> {
        if !self.is_applied_directly() {
            return None;
        }
        let running = self
            .workloads
            .iter()
            .filter(|workload| workload.account() == account)
            .map(|workload| workload.namespace);
        let created = self
            .objects
            .iter()
            .filter(|object| object.kind == Subject::ACCOUNT && object.name == account)
            .map(|object| object.namespace().text());
        let bound = self
            .grants
            .bindings
            .iter()
            .flat_map(|binding| &binding.subjects)
            .filter(|subject| subject.name == account)
            .map(|subject| subject.namespace);
        running
            .chain(created)
            .chain(bound)
            .find(|name| !name.is_empty())
    }

    /// Every rule in the CSV and in the roles, whether or not anything is bound to it.
    pub fn written_rules(&self) -> impl Iterator<Item = &PolicyRule<'a>> {
        let in_csv = self
            .grants
            .permissions
            .iter()
            .flat_map(|permission| &permission.rules);
        in_csv.chain(self.grants.roles.iter().flat_map(|role| &role.rules))
    }
}
