//! The grants that a trial saw no use of.

use itertools::Itertools;

use crate::kube::PolicyRule;
use crate::limits;
use crate::needs::OwnedRule;
use crate::observed::Trial;
use crate::operator::Operator;
use crate::rbac::{Access, Install, suggest};

/// The server asks about these itself, so the audit log shows no use of them.
const NEVER_SEEN: [&str; 6] = ["approve", "bind", "escalate", "impersonate", "sign", "use"];

pub fn grants(operator: &Operator, install: &Install, trial: &Trial) -> Vec<OwnedRule> {
    let implied = trial.implied.iter().map(OwnedRule::view).collect_vec();
    let mut unused = Vec::new();
    for account in operator.workload_accounts() {
        let own = trial
            .requests
            .iter()
            .filter(|asked| asked.account == account);
        let asked = own.map(|asked| asked.request());
        let used = asked.chain(implied.iter().flat_map(PolicyRule::requests));
        let used = used.take(limits::RULE_COMBINATIONS).unique().collect_vec();
        let access = Access::intended(operator, install, account);
        for granted in access.authored().flat_map(|grant| grant.rule.requests()) {
            // The record of a request has no name.
            let mut rule = granted.as_rule();
            rule.names.clear();
            if !NEVER_SEEN.contains(&granted.verb)
                && !used.iter().any(|request| rule.allows(request))
            {
                unused.push(granted);
            }
        }
    }
    suggest::compact(unused).iter().map(Into::into).collect()
}
