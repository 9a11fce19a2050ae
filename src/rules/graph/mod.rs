pub(super) mod bundle_stranded;
pub(super) mod channel_heads_multiple;
pub(super) mod default_channel_missing;
pub(super) mod published_bundle_edited;
pub(super) mod replaces_missing;
pub(super) mod replaces_not_older;
pub(super) mod skip_range_invalid;
pub(super) mod upgrade_cycle;
pub(super) mod version_duplicate;

use super::Family;
use crate::olm::graph::{Channel, Edges, Graph};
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

/// The channels whose every edge is written down and at hand.
fn channels<'p, 'a>(
    package: &'p Package<'a>,
) -> impl Iterator<Item = (&'p Graph<'a>, &'p Channel<'a>)> {
    let graphs = package
        .graphs()
        .filter(|graph| matches!(graph.edges, Edges::Replaces | Edges::Catalog));
    graphs.flat_map(|graph| graph.channels.iter().map(move |channel| (graph, channel)))
}

fn proven(package: &Package, graph: &Graph) -> Severity {
    if graph.edges == Edges::Catalog || package.is_declared() {
        Severity::Error
    } else {
        Severity::Warning
    }
}
