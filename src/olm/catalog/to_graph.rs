//! The upgrade graph that a catalog or a template describes.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use semver::Version;

use super::{Catalog, ChannelObject, SEMVER_CHANNELS, Template, TemplateKind, generated};
use crate::olm::folder_version;
use crate::olm::graph::{Channel, Edges, Entry, Graph, WrittenEdges};

impl<'a> Catalog<'a> {
    pub fn graph(&self) -> Graph<'a> {
        let mut graph = Graph {
            edges: Edges::Catalog,
            catalog: Some(self.input),
            channels: self.written_channels(),
        };
        if let Some(template) = self.as_template()
            && template.kind() == Some(TemplateKind::Semver)
        {
            graph.edges = Edges::Generated;
            for name in SEMVER_CHANNELS {
                let entries = self.entries_in(template, name);
                graph
                    .channels
                    .extend(generated::channels(template, name, entries));
            }
        }
        graph
    }

    fn written_channels(&self) -> Vec<Channel<'a>> {
        let versions: HashMap<_, _> = self
            .listings
            .iter()
            .map(|listing| (listing.name(), listing.version()))
            .collect();
        self.channels()
            .map(|channel| written_channel(channel, &versions))
            .collect()
    }

    /// One list of a semver template. Only the bundles that were found are in it, since the
    /// template does not give their names.
    fn entries_in(&self, template: Template<'a>, name: &str) -> Vec<Entry<'a>> {
        let images: HashSet<_> = template
            .listings_in(name)
            .map(|listing| listing.image.text())
            .collect();
        let no_edges = WrittenEdges::none(template.root.file);
        let entries = self
            .listings
            .iter()
            .filter(|listing| images.contains(listing.image.text()))
            .filter_map(|listing| listing.bundle)
            .map(|bundle| Entry::new(bundle.name_node, bundle.version.clone(), no_edges));
        in_version_order(entries.collect())
    }
}

/// `versions` has the version of each bundle in the catalog, by its name.
fn written_channel<'a>(
    channel: ChannelObject<'a>,
    versions: &HashMap<&str, Option<Version>>,
) -> Channel<'a> {
    let mut entries = Vec::new();
    for entry in channel.entries().unique_by(|entry| entry.name().text()) {
        let name = entry.name();
        let version = match versions.get(name.text()) {
            Some(version) => version.clone(),
            None => version_in_name(name.text()),
        };
        entries.push(Entry::new(name, version, entry.edges()));
    }
    Channel::new(channel.name().text(), in_version_order(entries))
}

/// `1.0.0` of `demo.v1.0.0`, which is how bundles are named by convention.
fn version_in_name(name: &str) -> Option<Version> {
    let (_package, version) = name.split_once('.')?;
    folder_version(version)
}

fn in_version_order(mut entries: Vec<Entry<'_>>) -> Vec<Entry<'_>> {
    entries.sort_by(|left, right| left.version.cmp(&right.version));
    entries
}
