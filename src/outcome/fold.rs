//! Makes one finding of several that have one cause.
//!
//! This is done last. Waivers and baselines see each finding by itself, so one more version that is
//! left behind, or one more CRD with the change, is new even where the others are known.

use std::collections::HashMap;

use super::{Finding, Related};
use crate::text::{counted, quoted_list};

/// A finding points at no more of those that it stands for, to stay readable.
const MOST_PLACES_SHOWN: usize = 10;

/// What a finding shares with the others of its cause, and what sets it apart.
#[derive(Clone, Debug)]
pub struct Kinship {
    /// The same in all of them, within one rule, package and catalog.
    pub cause: String,
    /// What this one is about, such as a CRD's name.
    pub subject: String,
    /// The cause in words, where each finding may tell of more than that.
    pub shared_part: Option<String>,
}

#[derive(PartialEq, Eq, Hash)]
struct Family {
    rule: &'static str,
    package: String,
    catalog: String,
    cause: String,
}

impl Family {
    fn of(finding: &Finding) -> Option<Self> {
        Some(Self {
            cause: finding.kinship.as_ref()?.cause.clone(),
            rule: finding.rule,
            package: finding.package.clone(),
            catalog: finding.catalog.clone(),
        })
    }
}

/// Each family of findings takes the place of its first.
pub fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    let mut families: Vec<Vec<Finding>> = Vec::new();
    let mut place_of: HashMap<Family, usize> = HashMap::new();
    for finding in findings {
        let next = families.len();
        let at = match Family::of(&finding) {
            Some(family) => *place_of.entry(family).or_insert(next),
            None => next,
        };
        if at == next {
            families.push(vec![finding]);
        } else {
            families[at].push(finding);
        }
    }
    families.into_iter().map(as_one).collect()
}

/// The first of the most severe speaks for the rest.
fn as_one(mut family: Vec<Finding>) -> Finding {
    family.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let mut leader = family.remove(0);
    if family.is_empty() {
        return leader;
    }
    let subjects = family.iter().map(subject_of);
    let mut others = quoted_list(subjects.filter(|&subject| subject != subject_of(&leader)));
    if others.is_empty() {
        others = counted(family.len(), "other place");
    }
    let ending = match shared_part_of(&leader) {
        Some(shared_part) => format!("; {shared_part} in {others} too"),
        None => format!("; the same goes for {others}"),
    };
    leader.message += &ending;
    for other in family.iter().take(MOST_PLACES_SHOWN) {
        let message = match shared_part_of(other) {
            Some(_) => other.message.clone(),
            None => format!("and for `{}`", subject_of(other)),
        };
        leader.related.push(Related {
            location: other.location.clone(),
            message,
        });
    }
    leader.head |= family.iter().any(|other| other.head);
    leader.folded = family;
    leader
}

fn subject_of(finding: &Finding) -> &str {
    finding
        .kinship
        .as_ref()
        .map_or("", |kinship| &kinship.subject)
}

fn shared_part_of(finding: &Finding) -> Option<&str> {
    finding.kinship.as_ref()?.shared_part.as_deref()
}
