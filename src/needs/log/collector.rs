//! Keeps each refusal once, and no more of them than the limit.

use std::collections::HashSet;

use super::{Denial, Explanation, Hint, Kind};
use crate::limits;

/// In a log that is over the limit, only this many denials keep the name of their object.
///
/// Such a log has usually named a new object on every line. Without their names those lines fold
/// into one, which leaves room for the denials that differ in what they lack.
const MOST_NAMED: usize = limits::DENIALS / 2;

/// There is one hint for each kind and resource, so a real log stays far below this.
const MOST_HINTS: usize = 100;

/// Builds an [`Explanation`] from the refusals in a log, as they are met.
#[derive(Default)]
pub struct Collector {
    found: Explanation,
    /// The denials in `found`, without their missing roles, which do not tell two denials apart.
    seen: HashSet<Denial>,
    /// Those of `seen` that an informer met, at least once.
    of_informers: HashSet<Denial>,
}

impl Collector {
    pub fn add_denial(&mut self, mut denial: Denial) {
        let missing_roles = std::mem::take(&mut denial.missing_roles);
        let is_of_informer = std::mem::take(&mut denial.is_of_informer);
        if is_of_informer && !self.is_full() && !self.of_informers.contains(&denial) {
            self.of_informers.insert(denial.clone());
        }
        if self.seen.contains(&denial) {
            return;
        }
        if self.is_full() && !self.found.truncated {
            self.found.truncated = true;
            self.fold_later_denials();
        }
        // The name in an escalation is part of the permission, so it is never dropped.
        if self.found.truncated && denial.kind == Kind::Access {
            denial.name.clear();
        }
        if !self.is_full() && self.seen.insert(denial.clone()) {
            denial.missing_roles = missing_roles;
            self.found.denials.push(denial);
        }
    }

    fn is_full(&self) -> bool {
        self.found.denials.len() >= limits::DENIALS
    }

    /// Adds the denials after the first [`MOST_NAMED`] again, this time without their names.
    fn fold_later_denials(&mut self) {
        let later = self.found.denials.split_off(MOST_NAMED);
        self.seen = self.found.denials.iter().map(without_roles).collect();
        for denial in later {
            self.add_denial(denial);
        }
    }

    pub fn add_hint(&mut self, hint: Hint) {
        let hints = &mut self.found.hints;
        let is_known = hints.iter().any(|known| {
            known.kind == hint.kind && known.group == hint.group && known.resource == hint.resource
        });
        if !is_known && hints.len() < MOST_HINTS {
            hints.push(hint);
        }
    }

    pub fn finish(mut self) -> Explanation {
        for denial in &mut self.found.denials {
            denial.is_of_informer = self.of_informers.contains(&without_roles(denial));
        }
        self.found
    }
}

fn without_roles(denial: &Denial) -> Denial {
    Denial {
        missing_roles: Vec::new(),
        ..denial.clone()
    }
}
