//! The channels and edges that opm generates from a semver template. It follows `generateChannels`
//! and `linkChannels` in operator-registry.

use super::Template;
use crate::olm::graph::{Channel, Entry};

/// `entries` are those of the template's list `list`, such as `Stable`, in version order.
pub fn channels<'a>(
    template: Template,
    list: &'static str,
    mut entries: Vec<Entry<'a>>,
) -> Vec<Channel<'a>> {
    let prefix = list.to_ascii_lowercase();
    let generated = |name: String, entries: &[Entry<'a>]| Channel {
        generated_from: Some(list),
        ..Channel::new(name, entries.to_vec())
    };
    // The list can be asked for by name even while none of its bundles has been found.
    if entries.is_empty() {
        return vec![generated(prefix, &[])];
    }
    let mut channels = Vec::new();
    for of_major in entries.chunk_by_mut(|left, right| major(left) == major(right)) {
        link(of_major);
        let stem = format!("{prefix}-v{}", major(&of_major[0]));
        if template.generates_minor_channels() {
            for of_minor in of_major.chunk_by(|left, right| minor(left) == minor(right)) {
                let name = format!("{stem}.{}", minor(&of_minor[0]));
                channels.push(generated(name, of_minor));
            }
        }
        if template.generates_major_channels() {
            channels.push(generated(stem, of_major));
        }
    }
    channels
}

/// opm lets each minor's highest patch upgrade from every lower version of its major. Every entry
/// was such a patch when it was added, and its verdict must not change with later ones.
fn link(of_major: &mut [Entry]) {
    let mut lower = Vec::new();
    for entry in of_major {
        entry.generated_edges = lower.iter().rev().copied().collect();
        lower.push(entry.name.text());
    }
}

fn major(entry: &Entry) -> u64 {
    entry.version.as_ref().map_or(0, |version| version.major)
}

fn minor(entry: &Entry) -> u64 {
    entry.version.as_ref().map_or(0, |version| version.minor)
}
