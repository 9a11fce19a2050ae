//! All that a rule may look at.

use std::cell::OnceCell;

use crate::model::{Bundle, Lineage, Workload};
use crate::needs::{Creations, Needs};
use crate::rbac::{Access, Request, Scope, Setup};

pub const NO_PREDECESSOR: &str = "no earlier version to compare with";

/// What the user has told the rules, beyond the target.
#[derive(Default)]
pub struct Settings {
    pub needs: Option<Needs>,
    pub creations: Option<Creations>,
    /// The operator's account.
    pub account: Option<String>,
    pub reports_unused: bool,
}

pub struct Context<'a> {
    pub bundle: &'a Bundle<'a>,
    pub predecessor: Option<&'a Bundle<'a>>,
    pub lineage: &'a Lineage<'a>,
    pub settings: &'a Settings,
    setups: OnceCell<Vec<Setup<'a>>>,
    previous_setups: OnceCell<Vec<Setup<'a>>>,
}

impl<'a> Context<'a> {
    pub fn new(
        bundle: &'a Bundle<'a>,
        predecessor: Option<&'a Bundle<'a>>,
        lineage: &'a Lineage<'a>,
        settings: &'a Settings,
    ) -> Self {
        Self { bundle, predecessor, lineage, settings, setups: OnceCell::new(), previous_setups: OnceCell::new() }
    }

    /// The grants in each supported mode, narrowest first.
    pub fn setups(&self) -> &[Setup<'a>] {
        self.setups.get_or_init(|| Setup::each(self.bundle))
    }

    /// The predecessor's grants; empty when there is none.
    pub fn previous_setups(&self) -> &[Setup<'a>] {
        self.previous_setups.get_or_init(|| self.predecessor.map(Setup::each).unwrap_or_default())
    }

    /// Each account's grants in the narrowest mode. Wider modes hold the same rules in more places.
    pub fn accounts(&self) -> &[Access<'a>] {
        &self.setups()[0].accounts
    }

    pub fn access(&self, account: &str) -> Option<&Access<'a>> {
        self.setups()[0].access(account)
    }

    /// The API server's words for refusing one of the bundle's accounts, in its own namespace or at cluster scope.
    pub fn denial(&self, account: &str, request: &Request, is_cluster: bool) -> String {
        let words = |access: &Access| {
            access.denial(request, if is_cluster { Scope::Cluster } else { Scope::Namespace(access.home) })
        };
        self.access(account).map(words).unwrap_or_default()
    }

    pub fn is_operator(&self, workload: &Workload) -> bool {
        self.bundle.operator().is_some_and(|operator| std::ptr::addr_eq(operator, workload))
    }

    /// The predecessor's deployment of the same name, or for the operator, its operator.
    pub fn previous_workload(&self, workload: &Workload) -> Option<&'a Workload<'a>> {
        let previous = self.predecessor?;
        let namesake = previous.workloads.iter().find(|other| other.name.text() == workload.name.text());
        namesake.or(previous.operator().filter(|_| self.is_operator(workload)))
    }
}
