//! Runs of consecutive versions that are alike to an upgrade, so that a wide `skipRange` is judged once for each run.

use std::ops::Range;

use itertools::Itertools;

use super::Operator;
use crate::olm::VersionRange;

/// For each version, where its run starts.
pub struct Stretches(Vec<usize>);

/// All that the upgrade rules compare, but for schemas.
fn likeness(operator: &Operator) -> impl PartialEq {
    let selectors = operator
        .workloads
        .iter()
        .map(|workload| (workload.name.text(), workload.selector.to_json()))
        .collect_vec();
    let crds = operator.crds.iter().map(|crd| {
        let versions = crd
            .versions()
            .iter()
            .map(|version| (version.name.text(), version.is_storage))
            .collect_vec();
        (crd.group, crd.plural, crd.is_cluster_scoped(), versions)
    });
    (
        operator.lacks_csv(),
        operator.modes(),
        selectors,
        crds.collect_vec(),
        operator
            .bundle()
            .map(|bundle| bundle.channels().collect_vec()),
    )
}

impl Stretches {
    /// `bundles` is in version order. `channels` gives the catalog channels that one is in.
    pub fn of<T: PartialEq>(bundles: &[&Operator], channels: impl Fn(&Operator) -> T) -> Self {
        let runs = bundles
            .iter()
            .map(|operator| (likeness(operator), channels(operator)))
            .dedup_with_count();
        let starts = runs.scan(0, |next, (count, _)| {
            Some(std::iter::repeat_n(
                std::mem::replace(next, *next + count),
                count,
            ))
        });
        Self(starts.flatten().collect())
    }

    /// Of the first `end` bundles that are in `range`: the last of each run, and the very first.
    pub fn representatives(
        &self,
        bundles: &[&Operator],
        end: usize,
        range: &VersionRange,
    ) -> Vec<usize> {
        let is_in = |&at: &usize| {
            bundles[at]
                .version
                .as_ref()
                .is_some_and(|version| range.contains(version))
        };
        let mut found = Vec::new();
        for Range { start, mut end } in
            range.bounds(&bundles[..end], |operator| operator.version.as_ref())
        {
            found.extend((start..end).find(is_in));
            while let Some(last) = (start..end).rfind(is_in) {
                found.push(last);
                end = self.0[last];
            }
        }
        found
    }
}
