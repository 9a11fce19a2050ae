family!(
    "The upgrade graph":
    skip_range_invalid,
    replaces_missing,
    replaces_not_older,
    upgrade_cycle,
    channel_heads_multiple,
    bundle_stranded,
    version_duplicate,
    default_channel_missing,
    published_bundle_edited,
);

use crate::finding::Severity;
use crate::model::Package;
use crate::model::graph::{Channel, Edges, Graph};

/// The channels whose every edge is written down and at hand.
fn channels<'p, 'a>(package: &'p Package<'a>) -> impl Iterator<Item = (&'p Graph<'a>, &'p Channel<'a>)> {
    let graphs = package.graphs.iter().filter(|graph| matches!(graph.edges, Edges::Replaces | Edges::Catalog));
    graphs.flat_map(|graph| graph.channels.iter().map(move |channel| (graph, channel)))
}

fn proven(package: &Package, graph: &Graph) -> Severity {
    if graph.edges == Edges::Catalog || package.is_declared() { Severity::Error } else { Severity::Warning }
}
