//! `--package`, `--channel` and `--heads`.

use std::collections::HashSet;

use crate::olm::graph::Graph;

#[derive(Clone, Default)]
pub struct Selection {
    pub packages: Vec<String>,
    pub channels: Vec<String>,
    pub is_heads_only: bool,
}

impl Selection {
    pub fn has_package(&self, name: &str) -> bool {
        self.packages.is_empty() || self.packages.iter().any(|wanted| wanted == name)
    }

    pub fn narrows_bundles(&self) -> bool {
        self.is_heads_only || !self.channels.is_empty()
    }

    /// The names to judge, and beside them those to read as their predecessors.
    pub fn names_in<'a>(
        &self,
        graph: &Graph<'a>,
        is_new: impl Fn(&str) -> bool,
    ) -> (HashSet<&'a str>, HashSet<&'a str>) {
        let (mut judged, mut earlier) = (HashSet::new(), HashSet::new());
        for channel in graph.channels.iter().filter(|channel| {
            self.channels.is_empty()
                || self
                    .channels
                    .iter()
                    .any(|wanted| wanted.eq_ignore_ascii_case(channel.name))
        }) {
            let mut entries = if self.is_heads_only {
                graph.heads(channel)
            } else {
                channel.entries.iter().collect()
            };
            entries.retain(|entry| is_new(entry.name.text()));
            judged.extend(entries.iter().map(|entry| entry.name.text()));
            for entry in entries {
                earlier.extend(entry.named());
                if entry.replaces.text().is_empty() {
                    earlier.extend(
                        channel
                            .entries
                            .iter()
                            .rfind(|other| other.version < entry.version)
                            .map(|other| other.name.text()),
                    );
                }
            }
        }
        (judged, earlier)
    }
}
