//! Which of a package's versions upgrade to which.

use std::cmp::Reverse;

use itertools::Itertools;

use super::package::Placement;
use super::stretches::Stretches;
use super::{MissingVersion, Operator, Package};
use crate::olm::VersionRange;
use crate::olm::graph::{Edges, Entry};

/// A version that upgrades to the one at hand.
#[derive(Clone, Copy)]
pub struct Upgrade<'a> {
    pub from: &'a Operator<'a>,
    /// The graph has this edge. Otherwise `from` is only the version before, or is in other
    /// channels.
    pub is_certain: bool,
    /// Only a `skipRange` leads from there.
    pub is_by_range: bool,
    /// Some edge leads from there, though perhaps not one that counts.
    pub has_edge: bool,
}

impl<'a> Package<'a> {
    /// The one that a catalog's entry replaces, else the one below it in a catalog's channel, else
    /// as the CSVs say.
    pub fn predecessor(&self, operator: &Operator) -> Option<&'a Operator<'a>> {
        let placements = self.placements(operator.name);
        let listed = placements
            .filter(|placement| placement.graph.catalog.is_some())
            .collect_vec();
        let replaced = listed.iter().filter_map(|placement| {
            self.lineage
                .named_before(placement.entry.replaces.text(), operator.rank())
        });
        let below = listed
            .iter()
            .filter_map(|placement| self.nearest_below(placement, operator));
        highest(replaced)
            .or_else(|| highest(below))
            .or_else(|| self.lineage.predecessor(operator))
    }

    fn nearest_below(
        &self,
        placement: &Placement,
        operator: &Operator,
    ) -> Option<&'a Operator<'a>> {
        placement.below.iter().rev().find_map(|entry| {
            self.lineage
                .named_before(entry.name.text(), operator.rank())
        })
    }

    /// The earlier versions that upgrade to `operator`, nearest first. Within a range, one stands
    /// for all that are like it.
    pub fn upgrades_to(&self, operator: &'a Operator<'a>) -> Vec<Upgrade<'a>> {
        let is_listed = self.is_in_catalog(operator.name);
        let mut upgrades = Vec::new();
        // Until a catalog lists the bundle, its release config says which edges it will have.
        if self.uses_fbc()
            && !is_listed
            && let Some(bundle) = operator.bundle()
        {
            for entry in Entry::of_release_config(bundle) {
                upgrades.extend(self.along(&entry, entry.replaces.text(), true, operator));
            }
        }
        // A file-based catalog overrules the edges in a CSV.
        let is_certain = is_listed || !self.uses_fbc();
        for Placement {
            graph,
            entry,
            below,
        } in self.placements(operator.name)
        {
            let replaced = match graph.edges {
                Edges::Semver => below.last().map(|entry| entry.name.text()),
                _ => entry.replaces.non_empty(),
            };
            upgrades.extend(self.along(entry, replaced.unwrap_or(""), is_certain, operator));
        }
        upgrades.sort_by_key(|upgrade| {
            (
                Reverse(upgrade.from.rank()),
                !upgrade.is_certain,
                upgrade.is_by_range,
            )
        });
        upgrades.dedup_by(|next, kept| std::ptr::eq(next.from, kept.from));
        upgrades
    }

    /// The upgrades along the edges of one of the operator's entries.
    fn along(
        &self,
        entry: &Entry,
        replaced: &str,
        is_certain: bool,
        operator: &Operator,
    ) -> Vec<Upgrade<'a>> {
        let mut upgrades = Vec::new();
        let generated = entry.generated_edges.iter().copied();
        for name in itertools::chain!([replaced], entry.skips.texts(), generated) {
            if !name.is_empty()
                && let Some(from) = self.lineage.named_before(name, operator.rank())
            {
                upgrades.push(Upgrade {
                    from,
                    is_certain,
                    is_by_range: false,
                    has_edge: true,
                });
            }
        }
        if let Some(range) = &entry.range {
            for from in self.covered_by(range, operator) {
                upgrades.push(Upgrade {
                    from,
                    is_certain: is_certain && self.share_channel(from, operator),
                    is_by_range: true,
                    has_edge: true,
                });
            }
        }
        upgrades
    }

    fn share_channel(&self, from: &Operator, to: &Operator) -> bool {
        if !self.is_in_catalog(to.name) {
            return from.shares_channel(to);
        }
        self.channels_of(from.name)
            .any(|channel| self.channels_of(to.name).contains(&channel))
    }

    fn covered_by(&self, range: &VersionRange, operator: &Operator) -> Vec<&'a Operator<'a>> {
        let all = &self.lineage.operators;
        let stretches = self
            .stretches
            .get_or_init(|| Stretches::of(all, |other| self.channels_of(other.name).collect_vec()));
        let earlier = self.lineage.count_before(operator.rank());
        stretches
            .representatives(all, earlier, range)
            .into_iter()
            .map(|at| all[at])
            .collect()
    }

    /// The missing versions that are, or may be, lower than `operator`.
    pub fn missing_before(&self, operator: &Operator) -> impl Iterator<Item = &MissingVersion<'a>> {
        self.missing
            .iter()
            .filter(|missing| missing.version.is_none() || missing.version < operator.version)
    }

    /// Whether a missing version is the predecessor, or would be if it were at hand.
    pub fn may_be_predecessor(
        &self,
        missing: &MissingVersion,
        operator: &Operator,
        found: Option<&Operator>,
    ) -> bool {
        let Some(found) = found else { return true };
        let mut replaced = self
            .placements(operator.name)
            .filter_map(|placement| placement.entry.replaces.non_empty())
            .peekable();
        if replaced.peek().is_none() {
            return missing.version.is_none() || missing.version >= found.version;
        }
        replaced.any(|name| match missing.name {
            Some(missing_name) => missing_name == name,
            None => self.lineage.named_before(name, operator.rank()).is_none(),
        })
    }

    /// Whether the `skips` or the `skipRange` of `operator` may lead from a missing version.
    pub fn may_be_skipped(&self, missing: &MissingVersion, operator: &Operator) -> bool {
        self.placements(operator.name)
            .any(|Placement { entry, .. }| {
                let is_named = entry.skips.items().any(|name| {
                    missing
                        .name
                        .is_none_or(|missing_name| missing_name == name.text())
                });
                is_named || entry.covers(&missing.version)
            })
    }
}

fn highest<'a>(operators: impl Iterator<Item = &'a Operator<'a>>) -> Option<&'a Operator<'a>> {
    operators.max_by_key(|operator| operator.rank())
}
