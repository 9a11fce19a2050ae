//! Finds the few grants that may bear on a resource, so that a long list of rules is not searched for each of them.

use std::collections::HashMap;

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Grant;
use crate::platform::resources;

/// Places in a list of grants.
#[derive(Default)]
pub struct Index {
    by_resource: HashMap<u64, Vec<usize>>,
    /// Those with a wildcard or a URL.
    open: Vec<usize>,
}

/// A collision only adds a candidate.
fn key(group: &str, resource: &str) -> u64 {
    xxh3_64_with_seed(
        resources::without_subresource(resource).as_bytes(),
        xxh3_64_with_seed(group.as_bytes(), 0),
    )
}

impl Index {
    pub fn of(grants: &[Grant]) -> Self {
        let mut index = Self::default();
        for (at, rule) in grants.iter().map(|grant| &grant.rule).enumerate() {
            if !rule.urls.is_empty()
                || rule
                    .groups
                    .iter()
                    .chain(&rule.resources)
                    .any(|name| name.starts_with('*'))
            {
                index.open.push(at);
                continue;
            }
            for (group, resource) in itertools::iproduct!(&rule.groups, &rule.resources) {
                index
                    .by_resource
                    .entry(key(group, resource))
                    .or_default()
                    .push(at);
            }
        }
        index
    }

    /// In the grants' order.
    pub fn candidates(&self, group: &str, resource: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_resource
            .get(&key(group, resource))
            .into_iter()
            .flatten()
            .merge(&self.open)
            .copied()
    }
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use proptest::prelude::*;

    use super::*;
    use crate::rbac::request::tests::{every_request, rule};
    use crate::rbac::{Origin, Scope};

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_finds_the_grant_that_a_search_of_all_finds(rules in prop::collection::vec(rule(), 1..8)) {
            let grants = rules.iter().map(|rule| Grant { rule: Cow::Borrowed(rule), scope: Scope::Cluster, origin: Origin::Olm }).collect_vec();
            let index = Index::of(&grants);
            for request in every_request() {
                let found = index.candidates(request.group, request.resource).find(|&at| rules[at].allows(&request));
                prop_assert_eq!(found, rules.iter().position(|rule| rule.allows(&request)));
            }
        }
    }
}
