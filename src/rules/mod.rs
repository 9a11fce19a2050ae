//! Rules: pure functions of the model. docs/development.md says how to add one.

mod context;
mod draft;
mod judge;
pub mod pipeline;
mod profile;
mod settings;
mod verdict;

pub use context::Context;
pub use judge::{Judgement, RuleSet, judge_operator, judge_package};
pub use profile::Profile;
pub use settings::{Requirement, Settings};

use crate::olm::Bundle;
use crate::operator::Package;
use crate::outcome::{Class, Severity};
use crate::text::closest;
use draft::Draft;
use profile::Gate;
use verdict::Verdict;

pub struct Rule {
    pub id: &'static str,
    /// That of its findings, but for those that [`Draft::class`] sets apart.
    pub class: Class,
    /// The severity of its strongest finding. For policy, that is in a submission.
    pub severity: Severity,
    pub summary: &'static str,
    /// Markdown, for `olmscan rules` and the rule reference.
    pub doc: &'static str,
    /// The upstream code that refuses what the rule finds, each as `REPOSITORY FILE FUNCTION`.
    pub sources: &'static [&'static str],
    /// Without these the rule does not run.
    requires: &'static [Requirement],
    check: Check,
}

impl Rule {
    /// Whether it judges a package as a whole, and not each version.
    pub fn is_about_package(&self) -> bool {
        matches!(self.check, Check::Package(_))
    }

    /// Whether it runs only with `--unused`, or when it is named.
    pub fn is_on_request(&self) -> bool {
        self.requires.contains(&Requirement::UnusedFlag)
    }
}

/// A rule's logic, by what it needs in order to run.
#[derive(Clone, Copy)]
enum Check {
    /// Any target, even one with no readable CSV.
    Files(fn(&Context, &mut Verdict)),
    /// Workloads and grants, of a bundle or of plain manifests.
    Install(fn(&Context, &mut Verdict)),
    /// A whole OLM bundle.
    Bundle(fn(&Context, &Bundle, &mut Verdict)),
    /// The part of a CSV that a catalog keeps: annotations, install modes, API descriptions and
    /// display fields.
    Listing(fn(&Context, &Bundle, &mut Verdict)),
    /// All the versions together, once.
    Package(fn(&Package, &mut Verdict)),
}

pub struct Family {
    pub title: &'static str,
    /// The profiles that turn it on. With none, it is always on.
    pub profiles: &'static [Profile],
    pub rules: &'static [&'static Rule],
}

impl Family {
    fn is_on(&self, profiles: &[Profile]) -> bool {
        self.profiles.is_empty() || self.profiles.iter().any(|one| profiles.contains(one))
    }
}

mod advice;
mod catalog;
mod certified;
mod community;
mod crds;
mod csv;
mod graph;
mod hub;
mod images;
mod manifests;
mod marketplace;
mod needs;
mod olm_v1;
mod pods;
mod rbac;
mod repository;
mod scope;
mod trial;
mod upgrades;

pub const FAMILIES: &[Family] = &[
    images::FAMILY,
    scope::FAMILY,
    rbac::FAMILY,
    pods::FAMILY,
    needs::FAMILY,
    trial::FAMILY,
    upgrades::FAMILY,
    graph::FAMILY,
    catalog::FAMILY,
    manifests::FAMILY,
    csv::FAMILY,
    crds::FAMILY,
    advice::FAMILY,
    hub::FAMILY,
    repository::FAMILY,
    community::FAMILY,
    certified::FAMILY,
    marketplace::FAMILY,
    olm_v1::FAMILY,
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules).copied()
}

pub fn of_profiles(profiles: &[Profile]) -> impl Iterator<Item = &'static Rule> {
    FAMILIES
        .iter()
        .filter(|family| family.is_on(profiles))
        .flat_map(|family| family.rules)
        .copied()
}

/// Those that `olmscan trial` runs: what running the operator can tell, and what `--needs` adds.
pub fn of_trials() -> impl Iterator<Item = &'static Rule> {
    let witnessed = [
        &images::stale_image::RULE,
        &scope::watch_exceeds_rbac::RULE,
        &scope::install_mode_ignored::RULE,
    ];
    let families = [trial::FAMILY.rules, needs::FAMILY.rules];
    witnessed.into_iter().chain(families.concat())
}

pub fn find(id: &str) -> Result<&'static Rule, String> {
    if let Some(rule) = all().find(|rule| rule.id == id) {
        return Ok(rule);
    }
    Err(match closest(id, all().map(|rule| rule.id)) {
        Some(meant) => format!("there is no rule `{id}`; did you mean `{meant}`?"),
        None => format!("there is no rule `{id}`; `olmscan rules` lists them"),
    })
}

/// For what OLM installs, and `operator-sdk bundle validate` refuses. It fails a submission only
/// where a pipeline runs that command.
fn only_sdk_refuses(draft: Draft) -> Draft {
    draft
        .class(Class::Policy)
        .severity(Severity::Warning)
        .refused_by(Gate::Pipelines)
}

/// What nearly every rule's file uses.
mod prelude {
    pub(super) use itertools::Itertools;

    pub(super) use super::{
        Check, Context, Draft, Gate, Requirement, Rule, Verdict, only_sdk_refuses,
    };
    pub(super) use crate::kube::Cause;
    pub(super) use crate::olm::Bundle;
    pub(super) use crate::operator::{Operator, Package};
    pub(super) use crate::outcome::Class;
    pub(super) use crate::outcome::Severity::{Error, Note, Warning};
    pub(super) use crate::outcome::fingerprint::list_key;
    pub(super) use crate::text::{and_list, quoted_list};
    pub(super) use crate::yaml::{Node, scalar};
}
