//! Rules: pure functions of the model. docs/development.md says how to add one.

mod context;
mod draft;
mod judge;
mod prose;

pub use context::{Context, Settings};
use draft::{Draft, Verdict};
pub use judge::{Judgement, judge};

use crate::finding::Severity;

pub struct Rule {
    pub id: &'static str,
    /// The severity of its strongest finding.
    pub severity: Severity,
    pub summary: &'static str,
    /// Markdown, for `olmscan rules` and the rule reference.
    pub doc: &'static str,
    reads: Reads,
    check: fn(&Context, &mut Verdict),
}

/// What a rule needs in order to run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reads {
    Files,
    /// Workloads and grants, of a bundle or of plain manifests.
    Install,
    /// The same, of an OLM bundle only.
    OlmInstall,
}

pub struct Family {
    pub title: &'static str,
    pub rules: &'static [&'static Rule],
}

/// Declares a family's modules, one a rule, and lists their rules.
macro_rules! family {
    ($title:literal: $($module:ident),+ $(,)?) => {
        $(pub(super) mod $module;)+
        pub const FAMILY: super::Family = super::Family { title: $title, rules: &[$(&$module::RULE),+] };
    };
}

mod images;
mod manifests;
mod needs;
mod rbac;
mod scope;

pub const FAMILIES: &[Family] = &[images::FAMILY, scope::FAMILY, rbac::FAMILY, needs::FAMILY, manifests::FAMILY];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules).copied()
}

pub fn find(id: &str) -> Result<&'static Rule, String> {
    all().find(|rule| rule.id == id).ok_or_else(|| match crate::model::names::closest(id, all().map(|rule| rule.id)) {
        Some(meant) => format!("there is no rule `{id}`; did you mean `{meant}`?"),
        None => format!("there is no rule `{id}`; `olmscan rules` lists them"),
    })
}

/// What nearly every rule's file uses.
mod prelude {
    pub(super) use itertools::Itertools;

    pub(super) use super::prose::{and_list, quoted_list};
    pub(super) use super::{Context, Draft, Reads, Rule, Verdict};
    pub(super) use crate::finding::Severity::{Error, Note, Warning};
    pub(super) use crate::yaml::{Node, scalar};
}
