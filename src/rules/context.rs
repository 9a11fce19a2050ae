//! All that a rule may look at.

use std::cell::OnceCell;

use crate::kube::Workload;
use crate::needs::{Creations, Needs};
use crate::olm::csv_schema::{self, Flaw, Mismatch};
use crate::olm::{Api, Bundle};
use crate::operator::{Lineage, Package, Upgrade};
use crate::platform::Release;
use crate::rbac::{Access, Request, Scope, Setup};
use crate::yaml::Node;

pub const NO_PREDECESSOR: &str = "no earlier version to compare with";

/// What the user has told the rules, beyond the target.
#[derive(Default)]
pub struct Settings {
    pub needs: Option<Needs>,
    pub creations: Option<Creations>,
    /// The operator's account.
    pub account: Option<String>,
    pub reports_unused: bool,
    pub cluster: Cluster,
}

/// The releases to judge against, in place of those that a bundle claims.
#[derive(Clone, Copy, Default)]
pub struct Cluster {
    pub kubernetes: Option<Release>,
    pub openshift: Option<Release>,
}

pub struct Context<'a> {
    pub bundle: &'a Bundle<'a>,
    pub predecessor: Option<&'a Bundle<'a>>,
    pub lineage: &'a Lineage<'a>,
    pub package: &'a Package<'a>,
    pub settings: &'a Settings,
    setups: OnceCell<Vec<Setup<'a>>>,
    previous_setups: OnceCell<Vec<Setup<'a>>>,
    upgrades: OnceCell<Vec<Upgrade<'a>>>,
    examples: OnceCell<serde_json::Result<Vec<Api>>>,
    size: OnceCell<Option<usize>>,
    mismatches: OnceCell<Vec<Mismatch<'a>>>,
    is_predecessor_given: bool,
}

impl<'a> Context<'a> {
    /// `previous` is the predecessor that the user names.
    pub fn new(
        bundle: &'a Bundle<'a>,
        previous: Option<&'a Bundle<'a>>,
        package: &'a Package<'a>,
        settings: &'a Settings,
    ) -> Self {
        Self {
            bundle,
            predecessor: previous.or_else(|| package.predecessor(bundle)),
            lineage: &package.lineage,
            package,
            settings,
            setups: OnceCell::new(),
            previous_setups: OnceCell::new(),
            upgrades: OnceCell::new(),
            examples: OnceCell::new(),
            size: OnceCell::new(),
            mismatches: OnceCell::new(),
            is_predecessor_given: previous.is_some(),
        }
    }

    /// Every version that upgrades to this one, nearest first. Where CSVs name none, the predecessor stands in.
    pub fn upgrades(&self) -> &[Upgrade<'a>] {
        self.upgrades.get_or_init(|| {
            let mut upgrades = self.package.upgrades_to(self.bundle);
            if let Some(from) = self.predecessor.filter(|_| {
                self.is_predecessor_given
                    || upgrades.is_empty() && !self.package.is_in_catalog(self.bundle)
            }) {
                let is_certain = self.is_predecessor_given || self.bundle.is_plain();
                upgrades.insert(
                    0,
                    Upgrade {
                        from,
                        is_certain,
                        is_by_range: false,
                    },
                );
            }
            upgrades.retain(|upgrade| upgrade.from.csv.exists() || upgrade.from.is_plain());
            upgrades
        })
    }

    /// Where the CSV departs from the fields and types that OLM knows.
    pub fn mismatches(&self) -> &[Mismatch<'a>] {
        self.mismatches.get_or_init(|| {
            if self.bundle.is_listing() {
                Vec::new()
            } else {
                csv_schema::mismatches(self.bundle.csv)
            }
        })
    }

    /// Whether `node` holds, or lies in, a field of the wrong type, which `manifest-invalid` reports.
    pub fn is_mistyped(&self, node: Node) -> bool {
        let ours = node.extent();
        let wrong = self
            .mismatches()
            .iter()
            .filter(|mismatch| matches!(mismatch.flaw, Flaw::WrongType(_)));
        std::ptr::eq(node.file, self.bundle.csv.file)
            && wrong
                .map(|mismatch| mismatch.node.extent())
                .any(|theirs| ours.start <= theirs.end && theirs.start <= ours.end)
    }

    pub fn examples(&self) -> &serde_json::Result<Vec<Api>> {
        self.examples.get_or_init(|| self.bundle.example_apis())
    }

    pub fn size_near_limit(&self) -> Option<usize> {
        *self
            .size
            .get_or_init(|| self.package.sizes.near_limit(&self.bundle.input.manifests))
    }

    /// The grants in each supported mode, narrowest first.
    pub fn setups(&self) -> &[Setup<'a>] {
        self.setups.get_or_init(|| Setup::each(self.bundle))
    }

    /// The predecessor's grants; empty when there is none.
    pub fn previous_setups(&self) -> &[Setup<'a>] {
        self.previous_setups
            .get_or_init(|| self.predecessor.map(Setup::each).unwrap_or_default())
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
            access.denial(
                request,
                if is_cluster {
                    Scope::Cluster
                } else {
                    Scope::Namespace(access.home)
                },
            )
        };
        self.access(account).map(words).unwrap_or_default()
    }

    pub fn is_operator(&self, workload: &Workload) -> bool {
        self.bundle
            .operator()
            .is_some_and(|operator| std::ptr::addr_eq(operator, workload))
    }

    /// The predecessor's deployment of the same name, or for the operator, its operator.
    pub fn previous_workload(&self, workload: &Workload) -> Option<&'a Workload<'a>> {
        let previous = self.predecessor?;
        let namesake = previous
            .workloads
            .iter()
            .find(|other| other.name.text() == workload.name.text());
        namesake.or(previous.operator().filter(|_| self.is_operator(workload)))
    }
}
