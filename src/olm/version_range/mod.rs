//! Version ranges in the syntax of blang/semver, which OLM uses. Its oddities are kept, since they
//! decide what upgrades.

mod condition;
mod parse;
#[cfg(test)]
mod tests;

use std::ops::Range;

use semver::Version;

use condition::Condition;
use parse::RangeError;

/// A range such as `>=1.0.0 <2.0.0 || 3.0.0`.
#[derive(Clone, Debug)]
pub struct VersionRange {
    /// A version is in the range if it meets every condition of any one of these.
    alternatives: Vec<Vec<Condition>>,
}

impl VersionRange {
    pub fn parse(text: &str) -> Result<Self, RangeError> {
        let alternatives = parse::alternatives(text)?;
        Ok(Self { alternatives })
    }

    pub fn contains(&self, version: &Version) -> bool {
        self.alternatives.iter().any(|conditions| {
            conditions
                .iter()
                .all(|condition| condition.is_met_by(version))
        })
    }

    /// For each alternative, the part of a sorted list that all of its matches are in. Not every
    /// item in such a part is a match. Items without a version must come first in the list.
    pub fn bounds<T>(
        &self,
        sorted: &[T],
        version_of: fn(&T) -> Option<&Version>,
    ) -> impl Iterator<Item = Range<usize>> {
        self.alternatives.iter().map(move |conditions| {
            let mut shared = 0..sorted.len();
            for condition in conditions {
                let own = condition.bounds(sorted, version_of);
                shared.start = shared.start.max(own.start);
                shared.end = shared.end.min(own.end);
            }
            shared
        })
    }
}
