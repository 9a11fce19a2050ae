//! Faults in the edges along which a package upgrades, in its CSVs or in its catalogs.

pub(super) mod bundle_stranded;
pub(super) mod channel_heads_multiple;
pub(super) mod default_channel_missing;
pub(super) mod published_bundle_edited;
pub(super) mod replaces_missing;
pub(super) mod replaces_not_older;
pub(super) mod skip_range_invalid;
#[cfg(test)]
mod tests;
pub(super) mod upgrade_cycle;
pub(super) mod version_duplicate;

use super::{Family, Verdict};
use crate::olm::graph::{Edges, Graph};
use crate::operator::Package;
use crate::outcome::Severity;

pub const FAMILY: Family = Family {
    title: "The upgrade graph",
    profiles: &[],
    rules: &[
        &skip_range_invalid::RULE,
        &replaces_missing::RULE,
        &replaces_not_older::RULE,
        &upgrade_cycle::RULE,
        &channel_heads_multiple::RULE,
        &bundle_stranded::RULE,
        &version_duplicate::RULE,
        &default_channel_missing::RULE,
        &published_bundle_edited::RULE,
    ],
};

/// The graphs whose every edge is written down and at hand. Only there can a missing edge be seen.
///
/// Where bundles of one channel come without a package's folder, more of them may be elsewhere.
/// That is recorded as a skip.
fn whole_graphs<'p, 'a>(package: &'p Package<'a>, out: &mut Verdict) -> Vec<&'p Graph<'a>> {
    let mut channels = package.csv_graph.channels.iter();
    if is_loose_bundles(package) && channels.any(|channel| channel.entries.len() > 1) {
        out.skip(OTHER_VERSIONS_UNKNOWN);
    }
    package
        .graphs()
        .filter(|graph| matches!(graph.edges, Edges::Replaces | Edges::Catalog))
        .collect()
}

const OTHER_VERSIONS_UNKNOWN: &str = "the package may have versions that are not here";

/// Whether neither a package's folder nor a catalog says which versions the package has.
fn is_loose_bundles(package: &Package) -> bool {
    package.folder.is_none() && package.catalogs.is_empty()
}

/// A fault in the edges is proven only where a catalog or a `ci.yaml` says that they count.
fn error_if_proven(package: &Package, graph: &Graph) -> Severity {
    if graph.edges == Edges::Catalog || package.is_declared() {
        Severity::Error
    } else {
        Severity::Warning
    }
}
