//! All that a rule may look at.
//!
//! Some evidence has holes: a role whose rules are unknown, a predecessor that cannot be read, an
//! image that a registry would not show. Rules reach such evidence only through this type, which
//! notes each hole that they touch. The runner then records it as a skip.

use std::cell::{OnceCell, RefCell};

use super::{Profile, Settings};
use crate::kube::Workload;
use crate::observed::{BuiltAs, Trials};
use crate::olm::csv_schema::{self, Flaw, Mismatch};
use crate::olm::{Api, Bundle};
use crate::operator::inspection::{Inspection, Tags};
use crate::operator::{Absence, Lineage, MissingVersion, Operator, Package, Upgrade};
use crate::outcome::{Evidence, Reason};
use crate::platform::Platform;
use crate::rbac::{Access, Answer, Grant, Setup, UnknownRole};
use crate::yaml::Node;

pub const NO_PREDECESSOR: &str = "no earlier version to compare with";

pub struct Context<'a> {
    pub operator: &'a Operator<'a>,
    pub package: &'a Package<'a>,
    pub settings: &'a Settings,
    pub platform: Platform,
    pub profiles: &'a [Profile],
    predecessor: Option<&'a Operator<'a>>,
    /// The user has named the predecessor.
    is_predecessor_given: bool,
    trials: Option<&'a Trials>,
    notes: RefCell<Notes>,
    setups: OnceCell<Vec<Setup<'a>>>,
    previous_setups: OnceCell<Vec<Setup<'a>>>,
    upgrades: OnceCell<Vec<Upgrade<'a>>>,
    examples: OnceCell<serde_json::Result<Vec<Api>>>,
    size: OnceCell<Option<usize>>,
    mismatches: OnceCell<Vec<Mismatch<'a>>>,
}

/// What the rule that is running has looked at.
#[derive(Default)]
pub(super) struct Notes {
    pub holes: Vec<Reason>,
    pub evidence: Vec<Evidence>,
}

impl<'a> Context<'a> {
    /// `previous` is the predecessor that the user names.
    pub fn new(
        operator: &'a Operator<'a>,
        previous: Option<&'a Operator<'a>>,
        package: &'a Package<'a>,
        settings: &'a Settings,
        profiles: &'a [Profile],
    ) -> Self {
        Self {
            operator,
            package,
            settings,
            platform: settings.platform_for(operator, profiles),
            profiles,
            predecessor: previous.or_else(|| package.predecessor(operator)),
            is_predecessor_given: previous.is_some(),
            trials: None,
            notes: RefCell::default(),
            setups: OnceCell::new(),
            previous_setups: OnceCell::new(),
            upgrades: OnceCell::new(),
            examples: OnceCell::new(),
            size: OnceCell::new(),
            mismatches: OnceCell::new(),
        }
    }

    pub fn with_trials(self, trials: Option<&'a Trials>) -> Self {
        Self { trials, ..self }
    }

    pub(super) fn take_notes(&self) -> Notes {
        self.notes.take()
    }

    /// The evidence that is here, of the kinds that another run may lack.
    pub(super) fn evidence(&self) -> Vec<Evidence> {
        let mut evidence = Vec::new();
        if self.predecessor.is_some() {
            evidence.push(Evidence::History);
        }
        if self.package.inspected.is_some() {
            evidence.push(Evidence::Registry);
        }
        if self.trials.is_some_and(Trials::are_whole) {
            evidence.push(Evidence::Trial);
        }
        evidence
    }

    /// What the operator did when it was run, if it was.
    pub fn trials(&self) -> Option<&'a Trials> {
        let trials = self.trials?;
        self.note_evidence(Evidence::Trial);
        Some(trials)
    }

    /// The release that the program in the operator's image names, if a trial has looked.
    pub fn built_as(&self) -> Option<&'a BuiltAs> {
        self.trials?.built_as.as_ref()?;
        self.trials()?.built_as.as_ref()
    }

    fn note_hole(&self, reason: impl Into<Reason>) {
        let reason = reason.into();
        let holes = &mut self.notes.borrow_mut().holes;
        if !holes.contains(&reason) {
            holes.push(reason);
        }
    }

    fn note_evidence(&self, kind: Evidence) {
        let evidence = &mut self.notes.borrow_mut().evidence;
        if !evidence.contains(&kind) {
            evidence.push(kind);
        }
    }
}

/// Access.
impl<'a> Context<'a> {
    /// Whether it is proven to be denied. If that is unknown, the rule is recorded as skipped.
    pub fn is_denied(&self, answer: Answer) -> bool {
        match answer {
            Answer::Denied => true,
            Answer::Allowed(_) => false,
            Answer::Unknown(role) => {
                self.note_unknown(role);
                false
            }
        }
    }

    /// Whether it is proven to be allowed. If that is unknown, the rule is recorded as skipped.
    pub fn is_allowed(&self, answer: Answer) -> bool {
        self.grant_in(answer).is_some()
    }

    /// The grant that allows it. If that is unknown, the rule is recorded as skipped.
    pub fn grant_in<'s, 'g>(&self, answer: Answer<'s, 'g>) -> Option<&'s Grant<'g>> {
        match answer {
            Answer::Allowed(grant) => Some(grant),
            Answer::Denied => None,
            Answer::Unknown(role) => {
                self.note_unknown(role);
                None
            }
        }
    }

    pub fn note_unknown(&self, role: UnknownRole) {
        self.note_hole(role.to_string());
    }

    /// The grants in each supported mode, narrowest first.
    pub fn setups(&self) -> &[Setup<'a>] {
        self.setups
            .get_or_init(|| Setup::each(self.operator, self.platform))
    }

    /// The grants in the narrowest mode. Wider modes hold the same rules in more places.
    pub fn narrowest_setup(&self) -> &Setup<'a> {
        &self.setups()[0]
    }

    /// An account's grants in the narrowest mode.
    pub fn access(&self, account: &str) -> Option<&Access<'a>> {
        self.narrowest_setup().access(account)
    }

    pub fn is_main(&self, workload: &Workload) -> bool {
        self.operator
            .main_workload()
            .is_some_and(|main| std::ptr::addr_eq(main, workload))
    }
}

/// Earlier versions.
impl<'a> Context<'a> {
    /// The version that this one replaces.
    pub fn predecessor(&self) -> Option<&'a Operator<'a>> {
        if !self.is_predecessor_given {
            self.note_missing(|missing| {
                self.package
                    .may_be_predecessor(missing, self.operator, self.predecessor)
            });
        }
        if self.predecessor.is_some() {
            self.note_evidence(Evidence::History);
        }
        self.predecessor
    }

    /// Every version of the package.
    pub fn lineage(&self) -> &'a Lineage<'a> {
        self.note_missing(|_| true);
        if self.predecessor.is_some() {
            self.note_evidence(Evidence::History);
        }
        &self.package.lineage
    }

    /// The lower versions, nearest first.
    pub fn earlier_versions(&self) -> impl Iterator<Item = &'a Operator<'a>> {
        self.lineage().before(self.operator.rank())
    }

    /// Every version that upgrades to this one, nearest first. Where the graph is not known, the
    /// predecessor stands in.
    pub fn upgrades(&self) -> &[Upgrade<'a>] {
        let upgrades = self.installed_before();
        let is_graph_known =
            self.package.knows_every_edge() || self.package.is_in_catalog(self.operator.name);
        match upgrades {
            [only] if !only.has_edge && is_graph_known => &[],
            _ => upgrades,
        }
    }

    /// As [`Self::upgrades`], but where CSVs or a semver template give no edge, the predecessor
    /// stands in. A user can uninstall that and install this, and its CRDs stay on the cluster.
    pub fn installed_before(&self) -> &[Upgrade<'a>] {
        let predecessor = self.predecessor();
        self.note_missing(|missing| self.package.may_be_skipped(missing, self.operator));
        self.upgrades.get_or_init(|| {
            let mut upgrades = self.package.upgrades_to(self.operator);
            let stands_in =
                upgrades.is_empty() && !self.package.has_written_entry(self.operator.name);
            if let Some(from) = predecessor
                && (self.is_predecessor_given || stands_in)
            {
                let is_certain = self.is_predecessor_given || self.operator.is_applied_directly();
                upgrades.insert(
                    0,
                    Upgrade {
                        from,
                        is_certain,
                        is_by_range: false,
                        has_edge: is_certain,
                    },
                );
            }
            upgrades.retain(|upgrade| !upgrade.from.lacks_csv());
            upgrades
        })
    }

    /// The predecessor's grants; empty when there is none.
    pub fn previous_setups(&self) -> &[Setup<'a>] {
        let Some(previous) = self.predecessor() else {
            return &[];
        };
        self.previous_setups
            .get_or_init(|| Setup::each(previous, self.platform))
    }

    /// The predecessor's deployment of the same name, or for the main one, its main one.
    pub fn previous_workload(&self, workload: &Workload) -> Option<&'a Workload<'a>> {
        let previous = self.predecessor()?;
        let namesake = previous
            .workloads
            .iter()
            .find(|other| other.name.text() == workload.name.text());
        if namesake.is_none() && self.is_main(workload) {
            previous.main_workload()
        } else {
            namesake
        }
    }

    fn note_missing(&self, matters: impl Fn(&MissingVersion) -> bool) {
        for missing in self.package.missing_before(self.operator) {
            let reason = match missing.absence {
                Absence::Unreadable => "an earlier version could not be read",
                // The rules that judge one listing need no more than that of another.
                Absence::OnlyListing if self.operator.is_listing() => continue,
                Absence::OnlyListing | Absence::NotPulled => {
                    "the image of an earlier version was not pulled"
                }
            };
            if matters(missing) {
                self.note_hole(reason);
            }
        }
    }
}

/// Registries.
impl<'a> Context<'a> {
    /// What the registry says of an image; `None` if it was not asked, or would not say.
    pub fn inspection(&self, reference: &str) -> Option<&'a Inspection> {
        let inspection: &Inspection = self.package.inspected.as_ref()?.images.get(reference)?;
        match inspection {
            Inspection::Hidden(reason) => self.note_hole(*reason),
            Inspection::Failed(_) => self.note_hole(REGISTRY_FAILED),
            _ => {
                self.note_evidence(Evidence::Registry);
                return Some(inspection);
            }
        }
        None
    }

    /// The release tags in the repository of the operator's own image.
    pub fn release_tags(&self) -> Option<&'a Tags> {
        let inspected = self.package.inspected.as_ref()?;
        let source = &self.operator.input.source;
        if inspected.without_tags.contains(source) {
            self.note_hole(REGISTRY_FAILED);
        }
        inspected.tags.get(source)
    }
}

const REGISTRY_FAILED: &str = "a registry gave no answer about an image";

/// What several rules need, and is worked out once.
impl<'a> Context<'a> {
    /// Where the CSV departs from the fields and types that OLM knows.
    pub fn mismatches(&self) -> &[Mismatch<'a>] {
        self.mismatches
            .get_or_init(|| match self.operator.bundle() {
                Some(bundle) if !bundle.is_listing() => csv_schema::mismatches(bundle.csv.root),
                _ => Vec::new(),
            })
    }

    /// Whether `node` holds, or lies in, a field of the wrong type, which `manifest-invalid`
    /// reports.
    pub fn is_mistyped(&self, node: Node) -> bool {
        let ours = node.extent();
        self.mismatches().iter().any(|mismatch| {
            let theirs = mismatch.node.extent();
            matches!(mismatch.flaw, Flaw::WrongType(_))
                && std::ptr::eq(node.file, mismatch.node.file)
                && ours.start <= theirs.end
                && theirs.start <= ours.end
        })
    }

    /// The APIs that the CSV has examples of.
    pub fn examples(&self) -> &serde_json::Result<Vec<Api>> {
        self.examples.get_or_init(|| {
            self.operator
                .bundle()
                .map_or(Ok(Vec::new()), Bundle::example_apis)
        })
    }

    /// The bundle's size as OLM stores it, if that is near the limit or over it.
    pub fn size_near_limit(&self) -> Option<usize> {
        *self.size.get_or_init(|| {
            self.package
                .sizes
                .near_limit(&self.operator.input.manifests)
        })
    }
}
