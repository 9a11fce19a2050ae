//! The versions of one package, in order.

use std::collections::HashMap;

use crate::olm::Bundle;

pub struct Lineage<'a> {
    /// Lowest version first.
    pub bundles: Vec<&'a Bundle<'a>>,
    by_name: HashMap<&'a str, usize>,
    first_to_run: HashMap<&'a str, usize>,
}

impl<'a> Lineage<'a> {
    pub fn new(mut bundles: Vec<&'a Bundle<'a>>) -> Self {
        bundles.sort_by_key(|bundle| (&bundle.version, &bundle.input.source));
        let (mut by_name, mut first_to_run) = (HashMap::new(), HashMap::new());
        for (at, bundle) in bundles
            .iter()
            .enumerate()
            .filter(|(_, bundle)| bundle.version.is_some())
        {
            by_name.entry(bundle.name).or_insert(at);
            if let Some(pin) = bundle.own_image().and_then(|image| image.pin()) {
                first_to_run.entry(pin).or_insert(at);
            }
        }
        Self {
            bundles,
            by_name,
            first_to_run,
        }
    }

    /// The bundles of a lower version, nearest first. Later ones never count: a verdict must still hold next year.
    pub fn before(&self, bundle: &Bundle) -> impl Iterator<Item = &'a Bundle<'a>> {
        self.bundles[..self.count_before(bundle)]
            .iter()
            .rev()
            .copied()
            .filter(|other| other.version.is_some())
    }

    pub fn count_before(&self, bundle: &Bundle) -> usize {
        self.bundles
            .partition_point(|other| other.version < bundle.version)
    }

    fn if_before(&self, at: Option<&usize>, bundle: &Bundle) -> Option<&'a Bundle<'a>> {
        at.map(|&at| self.bundles[at])
            .filter(|other| other.version < bundle.version)
    }

    pub fn named_before(&self, name: &str, bundle: &Bundle) -> Option<&'a Bundle<'a>> {
        self.if_before(self.by_name.get(name), bundle)
    }

    /// The one that the bundle replaces, else the next lower version, preferably of a channel that they share.
    pub fn predecessor(&self, bundle: &Bundle) -> Option<&'a Bundle<'a>> {
        self.named_before(bundle.spec("replaces").text(), bundle)
            .or_else(|| {
                self.before(bundle)
                    .find(|other| bundle.shares_channel(other))
            })
            .or_else(|| self.before(bundle).next())
    }

    /// The first bundle before `bundle` whose operator ran this digest or commit.
    pub fn first_to_run(&self, pin: &str, bundle: &Bundle) -> Option<&'a Bundle<'a>> {
        self.if_before(self.first_to_run.get(pin), bundle)
    }
}
