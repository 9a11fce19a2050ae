//! A bundle in a channel, and the versions that it upgrades from.

use semver::Version;

use crate::olm::repository::ReleaseConfig;
use crate::olm::{Bundle, VersionRange};
use crate::yaml::{File, Node};

/// A bundle's place in a channel. Its edges lead to the versions that upgrade to it.
#[derive(Clone)]
pub struct Entry<'a> {
    pub name: Node<'a>,
    pub version: Option<Version>,
    pub replaces: Node<'a>,
    pub skips: Node<'a>,
    pub skip_range: Node<'a>,
    /// `skip_range`, if it parses.
    pub range: Option<VersionRange>,
    /// The names that opm will write into `replaces` and `skips`, from a semver template.
    pub generated_edges: Vec<&'a str>,
    /// The bundle whose CSV declares these edges; `None` in a catalog.
    pub bundle: Option<&'a Bundle<'a>>,
}

/// The fields that give an entry its edges, in a CSV, a catalog or a release config.
#[derive(Clone, Copy)]
pub struct WrittenEdges<'a> {
    pub replaces: Node<'a>,
    pub skips: Node<'a>,
    pub skip_range: Node<'a>,
}

impl<'a> WrittenEdges<'a> {
    /// For an entry whose edges `file` does not write down.
    pub fn none(file: &'a File) -> Self {
        let absent = Node::absent(file);
        Self {
            replaces: absent,
            skips: absent,
            skip_range: absent,
        }
    }
}

impl<'a> Entry<'a> {
    pub fn new(name: Node<'a>, version: Option<Version>, edges: WrittenEdges<'a>) -> Self {
        let range = edges
            .skip_range
            .non_empty()
            .and_then(|text| VersionRange::parse(text).ok());
        Self {
            name,
            version,
            replaces: edges.replaces,
            skips: edges.skips,
            skip_range: edges.skip_range,
            range,
            generated_edges: Vec::new(),
            bundle: None,
        }
    }

    /// With the edges in the bundle's CSV.
    pub fn of_bundle(bundle: &'a Bundle<'a>) -> Self {
        let edges = WrittenEdges {
            replaces: bundle.csv.replaces(),
            skips: bundle.csv.skips(),
            skip_range: bundle.csv.skip_range(),
        };
        Self::declared_by(bundle, edges)
    }

    /// The entries that the pipeline will make of a bundle: one in each template that its release
    /// config names.
    pub fn of_release_config(bundle: &'a Bundle<'a>) -> Vec<Self> {
        let Some(config) = bundle.release_config().map(ReleaseConfig::new) else {
            return Vec::new();
        };
        let mut entries = Vec::new();
        for target in config.targets() {
            let edges = WrittenEdges {
                replaces: target.replaces,
                skips: target.skips,
                skip_range: target.skip_range,
            };
            entries.push(Self::declared_by(bundle, edges));
        }
        entries
    }

    fn declared_by(bundle: &'a Bundle<'a>, edges: WrittenEdges<'a>) -> Self {
        Self {
            bundle: Some(bundle),
            ..Self::new(bundle.name_node, bundle.version.clone(), edges)
        }
    }

    /// The names in `replaces` and `skips`.
    pub fn named(&self) -> impl Iterator<Item = &'a str> + use<'_, 'a> {
        let skipped = self.skips.items().map(Node::text);
        let written = self.replaces.non_empty().into_iter().chain(skipped);
        written.chain(self.generated_edges.iter().copied())
    }

    /// Whether the `skipRange` holds a version. No range holds an unknown version.
    pub fn covers(&self, version: &Option<Version>) -> bool {
        match (&self.range, version) {
            (Some(range), Some(version)) => range.contains(version),
            _ => false,
        }
    }
}
