//! The differences between the served versions of one CRD, which OLM v1 stops at if they are new.

use std::collections::HashSet;

use itertools::Itertools;

use crate::kube::schema::{self, Change};
use crate::kube::{Crd, CrdVersion};
use crate::operator::Operator;
use crate::rules::upgrades::changed_schemas::{ChangedSchema, ComparedWith};

/// For each CRD, the first pair of served versions that differs in a way that it did not in
/// `installed`.
pub fn new_differences<'a>(
    operator: &Operator<'a>,
    installed: &Operator<'a>,
) -> Vec<ChangedSchema<'a>> {
    let mut found = Vec::new();
    for (crd, _) in operator.shipped_crds() {
        if let Some(old_crd) = installed.crd(crd.group, crd.plural)
            && !crd.has_conversion_webhook()
        {
            found.extend(first_new_difference(crd, old_crd));
        }
    }
    found
}

fn first_new_difference<'a>(crd: &Crd<'a>, old_crd: &Crd<'a>) -> Option<ChangedSchema<'a>> {
    let served = crd.versions().into_iter().filter(|one| one.is_served);
    let served = served.sorted_by_key(CrdVersion::maturity).collect_vec();
    for [earlier, later] in served.iter().array_combinations() {
        let known = differences_in(old_crd, earlier, later);
        let mut changes = schema::changes(earlier.schema, later.schema);
        changes.retain(|change| !known.contains(&change.to_string()));
        if !changes.is_empty() {
            return Some(ChangedSchema {
                crd_name: crd.name.text(),
                version_name: later.name.text(),
                compared_with: ComparedWith::Sibling(earlier.name.text()),
                is_converted: false,
                is_only_since_far_end: false,
                changes,
            });
        }
    }
    None
}

/// What differed between the same two versions of the installed CRD.
fn differences_in(old_crd: &Crd, earlier: &CrdVersion, later: &CrdVersion) -> HashSet<String> {
    let namesake = |version: &CrdVersion| {
        let old = old_crd.version(version.name.text())?;
        old.is_served.then_some(old.schema)
    };
    match (namesake(earlier), namesake(later)) {
        (Some(earlier), Some(later)) => {
            let changes = schema::changes(earlier, later);
            changes.iter().map(Change::to_string).collect()
        }
        _ => HashSet::new(),
    }
}
