//! What every account holds in each install mode.

use super::{Access, Install};
use crate::olm::Mode;
use crate::operator::Operator;
use crate::platform::Platform;

pub struct Setup<'a> {
    pub install: Install<'a>,
    pub accounts: Vec<Access<'a>>,
}

impl<'a> Setup<'a> {
    /// One for each supported mode, narrowest first. With no modes there is one all the same.
    pub fn each(operator: &'a Operator<'a>, platform: Platform) -> Vec<Self> {
        if operator.modes().is_empty() {
            return vec![Self::new(operator, platform, None)];
        }
        operator
            .modes()
            .iter()
            .map(|&mode| Self::new(operator, platform, Some(mode)))
            .collect()
    }

    pub fn new(operator: &'a Operator<'a>, platform: Platform, mode: Option<Mode>) -> Self {
        let install = Install::new(platform, mode, Install::ANY_NAMESPACE);
        let accounts = operator
            .accounts()
            .into_iter()
            .map(|account| Access::intended(operator, &install, account))
            .collect();
        Self { install, accounts }
    }

    pub fn access(&self, account: &str) -> Option<&Access<'a>> {
        self.accounts
            .iter()
            .find(|access| access.account == account)
    }

    /// The accounts that the operator's workloads run as.
    pub fn running(&self, operator: &Operator) -> Vec<&Access<'a>> {
        operator
            .workload_accounts()
            .into_iter()
            .filter_map(|account| self.access(account))
            .collect()
    }

    pub fn is_namespaced(&self) -> bool {
        !self.install.is_for_all_namespaces()
    }
}
