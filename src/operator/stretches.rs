//! Lets a wide `skipRange` be judged without comparing a bundle with every version in the range.
//!
//! A stretch is a run of consecutive versions that the upgrade rules cannot tell apart. One version
//! of a stretch stands for all of it.

use semver::Version;

use super::Operator;
use crate::kube::Crd;
use crate::olm::{Mode, VersionRange};

/// A package's versions, divided into stretches.
pub struct Stretches {
    /// For each version, the index of the first version of its stretch.
    starts: Vec<usize>,
}

impl Stretches {
    /// `operators` is in version order. `channels_of` gives the graph's channels that one is in.
    pub fn of<T: PartialEq>(operators: &[&Operator], channels_of: impl Fn(&Operator) -> T) -> Self {
        let mut starts = Vec::with_capacity(operators.len());
        let mut start = 0;
        let mut previous = None;
        for (at, operator) in operators.iter().enumerate() {
            let current = Some(UpgradeFacts::of(operator, channels_of(operator)));
            if current != previous {
                start = at;
            }
            starts.push(start);
            previous = current;
        }
        Self { starts }
    }

    /// The indexes of the versions that stand for all those in `range`, among the first `count` of
    /// `operators`. They are the highest of each stretch, and the lowest of all, whose schemas are
    /// the oldest.
    pub fn representatives(
        &self,
        operators: &[&Operator],
        count: usize,
        range: &VersionRange,
    ) -> Vec<usize> {
        let mut representatives = Vec::new();
        for mut remaining in range.bounds(&operators[..count], version_of) {
            if let Some(lowest) = remaining.clone().find(|&at| is_in(range, operators[at])) {
                representatives.push(lowest);
            }
            while let Some(highest) = remaining.rfind(|&at| is_in(range, operators[at])) {
                representatives.push(highest);
                remaining.end = self.starts[highest];
            }
        }
        representatives
    }
}

fn version_of<'o>(operator: &'o &Operator) -> Option<&'o Version> {
    operator.version.as_ref()
}

fn is_in(range: &VersionRange, operator: &Operator) -> bool {
    let version = operator.version.as_ref();
    version.is_some_and(|version| range.contains(version))
}

/// All that the upgrade rules compare, except the CRDs' schemas.
#[derive(PartialEq)]
struct UpgradeFacts<'a, Channels> {
    lacks_csv: bool,
    modes: &'a [Mode],
    selectors: Vec<SelectorFacts<'a>>,
    crds: Vec<CrdFacts<'a>>,
    annotated_channels: Option<Vec<&'a str>>,
    graph_channels: Channels,
}

#[derive(PartialEq)]
struct SelectorFacts<'a> {
    workload: &'a str,
    selector: serde_json::Value,
}

#[derive(PartialEq)]
struct CrdFacts<'a> {
    group: &'a str,
    plural: &'a str,
    is_cluster_scoped: bool,
    versions: Vec<CrdVersionFacts<'a>>,
}

#[derive(PartialEq)]
struct CrdVersionFacts<'a> {
    name: &'a str,
    is_storage: bool,
}

impl<'a, Channels> UpgradeFacts<'a, Channels> {
    fn of(operator: &'a Operator, graph_channels: Channels) -> Self {
        let selectors = operator.workloads.iter().map(|workload| SelectorFacts {
            workload: workload.name.text(),
            selector: workload.selector.to_json(),
        });
        Self {
            lacks_csv: operator.lacks_csv(),
            modes: operator.modes(),
            selectors: selectors.collect(),
            crds: operator.crds.iter().map(CrdFacts::of).collect(),
            annotated_channels: operator.bundle().map(|bundle| bundle.channels().collect()),
            graph_channels,
        }
    }
}

impl<'a> CrdFacts<'a> {
    fn of(crd: &Crd<'a>) -> Self {
        let mut versions = Vec::new();
        for version in crd.versions() {
            versions.push(CrdVersionFacts {
                name: version.name.text(),
                is_storage: version.is_storage,
            });
        }
        Self {
            group: crd.group,
            plural: crd.plural,
            is_cluster_scoped: crd.is_cluster_scoped(),
            versions,
        }
    }
}
