//! The grants that a trial saw no use of.

use itertools::Itertools;

use crate::needs::OwnedRule;
use crate::observed::Trial;
use crate::operator::Operator;
use crate::rbac::{Access, Install, suggest};

pub fn grants(operator: &Operator, install: &Install, trial: &Trial) -> Vec<OwnedRule> {
    let mut unused = Vec::new();
    for account in operator.workload_accounts() {
        let own = trial
            .requests
            .iter()
            .filter(|asked| asked.account == account);
        let used = own.map(|asked| asked.request()).unique().collect_vec();
        let access = Access::intended(operator, install, account);
        for granted in access.authored().flat_map(|grant| grant.rule.requests()) {
            // The record of a request has no name.
            let mut rule = granted.as_rule();
            rule.names.clear();
            if !used.iter().any(|request| rule.allows(request)) {
                unused.push(granted);
            }
        }
    }
    suggest::compact(unused).iter().map(Into::into).collect()
}
