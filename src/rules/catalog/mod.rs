//! What opm refuses in a file-based catalog, or in a template for one.

pub(super) mod catalog_bundle_invalid;
pub(super) mod catalog_channel_invalid;
pub(super) mod catalog_deprecation_invalid;
pub(super) mod catalog_entry_mismatch;
pub(super) mod catalog_invalid;
pub(super) mod catalog_package_invalid;
pub(super) mod catalog_template_invalid;
pub(super) mod dependency_unsatisfiable;

use std::collections::HashMap;

use super::Family;
use super::prelude::*;
use crate::kube::Fault;
use crate::olm::catalog::Catalog;

pub const FAMILY: Family = Family {
    title: "Catalogs",
    profiles: &[],
    rules: &[
        &catalog_invalid::RULE,
        &catalog_package_invalid::RULE,
        &catalog_channel_invalid::RULE,
        &catalog_bundle_invalid::RULE,
        &catalog_deprecation_invalid::RULE,
        &catalog_template_invalid::RULE,
        &catalog_entry_mismatch::RULE,
        &dependency_unsatisfiable::RULE,
    ],
};

/// The effect of nearly every fault in a catalog.
const REFUSED: &str = "opm refuses the whole catalog";

/// Runs `check` on each of the package's catalogs, and ties what it says to that catalog.
pub fn check_each(package: &Package, out: &mut Verdict, check: impl Fn(&Catalog, &mut Verdict)) {
    for catalog in &package.catalogs {
        let mut verdict = Verdict::default();
        check(catalog, &mut verdict);
        for draft in verdict.drafts {
            out.report(draft.in_catalog(catalog.input));
        }
        for skip in verdict.skips {
            out.skip_in(&catalog.input.source, skip.reason);
        }
        if verdict.is_partial {
            out.judged_in_part();
        }
    }
}

/// A finding for which opm refuses the catalog.
fn refusal(cause: Cause, at: Node, message: impl Into<String>, help: impl Into<String>) -> Draft {
    Draft::new(at, message, help).cause(&cause).effect(REFUSED)
}

fn refusal_for(fault: Fault) -> Draft {
    refusal(fault.cause, fault.at, fault.problem, fault.cure)
}

/// A name that is written again, where it must be unique.
struct Repeat<'a> {
    first: Node<'a>,
    again: Node<'a>,
}

impl<'a> Repeat<'a> {
    /// An empty name is no repeat: it has a finding of its own.
    fn all_in(names: impl Iterator<Item = Node<'a>>) -> Vec<Self> {
        let mut firsts = HashMap::new();
        let mut repeats = Vec::new();
        for name in names {
            let Some(text) = name.non_empty() else {
                continue;
            };
            if let Some(&first) = firsts.get(text) {
                repeats.push(Self { first, again: name });
            } else {
                firsts.insert(text, name);
            }
        }
        repeats
    }

    fn name(&self) -> &'a str {
        self.again.text()
    }

    /// A [`refusal`] that points at both places.
    fn refusal(&self, cause: Cause, message: impl Into<String>, help: &str) -> Draft {
        refusal(cause, self.again, message, help).related(self.first, "first here")
    }
}
